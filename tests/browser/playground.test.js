import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, open, screenshot, vanishes } from "./harness.js";
import { openPhone } from "./phone.js";

const post = "안녕하세요! Hello from the playground.";

// The editor draws only the lines in view, so its text is read from CodeMirror itself.
function resultHolding(text) {
  const result = document.querySelector(".result-window .CodeMirror").CodeMirror.getValue();
  return result.includes(text) && result;
}

/** Runs the tab of that name, and returns its result once that holds the text. */
async function run(page, name, text = "{") {
  await page.getByRole("tablist").getByRole("button", { name, exact: true }).click();
  // GraphiQL takes a moment to learn which operation its editor now holds.
  await page.waitForFunction((name) => document.querySelector(".graphiql-query-editor .CodeMirror")?.CodeMirror.operationName === name, name);
  await page.evaluate(() => document.querySelector(".result-window .CodeMirror").CodeMirror.setValue(""));
  await page.getByRole("button", { name: /^Execute query/ }).click();
  return result(page, text);
}

async function result(page, text) {
  const found = await page.waitForFunction(resultHolding, text);
  return JSON.parse(await found.jsonValue());
}

const newsBodies = async (page) => (await run(page, "FollowingTab")).data.followingTab.recentNews.map(({ body }) => body);

test("a post from the playground tops a follower's news, and is gone after an unfollow", async (t) => {
  const [page, phone] = [await open(t, "/playground"), await openPhone(t)];
  await run(page, "PublishPost");
  assert.equal((await newsBodies(page))[0], post);
  await appears(phone.topNews(post));
  await screenshot(page, "playground");

  await run(page, "Unfollow");
  assert.ok(!(await newsBodies(page)).includes(post));
  await vanishes(phone.news.getByText(post));
});

test("the subscription's tab shows changes as they happen", async (t) => {
  const [page, phone] = [await open(t, "/playground"), await openPhone(t)];
  await run(page, "TabChanged", "FOLLOWING_CREATORS");
  await phone.publish("Pixel Otter", "Post", "Pushed to the playground");
  const { data } = await result(page, "Pushed to the playground");
  assert.deepEqual(data.followingTabChanged.sections, ["RECENT_NEWS"]);
});

test("every tab runs as the right caller after a reload", async (t) => {
  const page = await open(t, "/playground");
  await run(page, "PageNews");
  await page.reload();
  await appears(page.getByRole("tab"));
  const names = await page.getByRole("tab").allInnerTexts();
  assert.equal(names.length, 13);
  for (const name of names.filter((name) => name !== "TabChanged")) {
    const { data, errors } = await run(page, name);
    const [field] = Object.values(data ?? {});
    assert.deepEqual([name, errors, field?.userErrors ?? []], [name, undefined, []]);
    assert.ok(field && !field.isLoginRequired, name);
  }
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("the documentation of the schema opens", async (t) => {
  const page = await open(t, "/playground");
  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await page.getByRole("link", { name: "FollowingTab", exact: true }).click();
  await appears(page.getByRole("link", { name: "monthlySchedules" }));
});

test("at a phone's width the query and its result can both be read", async (t) => {
  const page = await open(t, "/playground", { viewport: { width: 360, height: 740 } });
  await run(page, "AICharacters");
  await screenshot(page, "playground-narrow");
  for (const pane of [".graphiql-query-editor", ".result-window"]) {
    const { x, y, width, height } = await page.locator(pane).boundingBox();
    assert.ok(width > 200 && height > 100 && x + width <= 360 && y + height <= 740, `${pane}: ${[x, y, width, height]}`);
  }
});
