import assert from "node:assert/strict";
import { test } from "node:test";
import { editor, editorText, newTab, pressRun, result, run, stored } from "./graphiql.js";
import { appears, open, screenshot, vanishes } from "./harness.js";
import { callAs, openPhone } from "./phone.js";

const post = "안녕하세요! Hello from the playground.";

const changeExamples = (page, change) =>
  page.route("**/playground/tabs", async (route) => {
    const json = await (await route.fetch()).json();
    change(json);
    await route.fulfill({ json });
  });

const newsBodies = async (page) => (await run(page, "FollowingTab")).data.followingTab.recentNews.map(({ body }) => body);

test("pressing run and nothing else gives the member's tab, and a new tab is signed in too", async (t) => {
  const page = await open(t, "/playground");
  const { followingTab } = (await pressRun(page)).data;
  assert.equal(followingTab.isLoginRequired, false);
  assert.equal(followingTab.followingCreators.length, 7);
  await screenshot(page, "playground-first");

  await newTab(page);
  assert.deepEqual(await pressRun(page), { data: { viewer: { nickname: "하나" } }, extensions: { cost: 101 } });
});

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

test("the subscriptions' tabs show changes as they happen", async (t) => {
  const [page, phone] = [await open(t, "/playground"), await openPhone(t)];
  await run(page, "TabChanged", "FOLLOWING_CREATORS");
  await phone.publish("Pixel Otter", "Post", "Pushed to the playground");
  const { data } = await result(page, "Pushed to the playground");
  assert.deepEqual(data.followingTabChanged.sections, ["RECENT_NEWS"]);

  await page.getByRole("button", { name: /^Stop query/ }).click();
  const { unreadNewsCount } = (await run(page, "LiveBadge", "unreadNewsCount")).data.followingTabChanged.tab;
  await callAs(phone.page, "Pixel Otter", `mutation { postCreate(input: {text: "One more"}) { userErrors { message } } }`);
  await result(page, `"unreadNewsCount": ${unreadNewsCount + 1}`);
});

test("every tab runs as the right caller after a reload", async (t) => {
  const page = await open(t, "/playground");
  await run(page, "PageNews");
  await page.reload();
  await appears(page.getByRole("tab"));
  const names = await page.getByRole("tab").allInnerTexts();
  assert.equal(names.length, 37);
  for (const name of names.filter((name) => !["TabChanged", "LiveBadge"].includes(name))) {
    const { data, errors } = await run(page, name);
    const [field] = Object.values(data ?? {});
    assert.deepEqual([name, errors, field?.userErrors ?? []], [name, undefined, []]);
    assert.ok(field && !field.isLoginRequired, name);
  }
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /eyJ/, "a token was stored");
});

test("a written query, the history and the theme outlast a reload, and the token is a fresh one", async (t) => {
  const page = await open(t, "/playground");
  await newTab(page);
  await editor(page, "query", "query Mine { viewer { id } }");
  await run(page, "Mine");
  await page.getByRole("button", { name: "Open settings dialog" }).click();
  await page.getByRole("button", { name: "Dark" }).click();
  await stored(page, "Mine");

  await page.reload();
  await appears(page.locator("body.graphiql-dark"));
  assert.equal(await editorText(page, "query"), "query Mine { viewer { id } }");
  assert.equal(await page.getByRole("tab").count(), 38);
  assert.deepEqual(await pressRun(page), { data: { viewer: { id: "101" } }, extensions: { cost: 101 } });
  await page.getByRole("button", { name: "Show History" }).click();
  await appears(page.getByRole("region", { name: "History" }).getByText("Mine"));

  // As after a restart of the demo, the server hands out another token than when the page opened.
  await changeExamples(page, (examples) => (examples[0].headers = examples.find(({ caller }) => caller === "creator").headers));
  assert.deepEqual(await pressRun(page), { data: { viewer: { id: "1" } }, extensions: { cost: 101 } });
});

test("an example's stored variables are renewed, unless they were edited", async (t) => {
  const page = await open(t, "/playground");
  const edited = '{"newsId": "my own"}';
  await run(page, "MarkSeen");
  await editor(page, "variables", edited);
  await stored(page, "my own");
  await changeExamples(page, (examples) => examples.forEach((example) => (example.variables &&= '{"period": "renewed"}')));

  await page.reload();
  assert.equal(await editorText(page, "variables"), edited);
  await page.getByRole("tablist").getByRole("button", { name: "PublishRanking" }).click();
  await appears(page.locator(".graphiql-editor-tool").getByText("renewed"));
});

test("without its Authorization header a tab is anonymous", async (t) => {
  const page = await open(t, "/playground");
  await editor(page, "headers", "");
  assert.equal((await pressRun(page)).data.followingTab.isLoginRequired, true);
});

test("a token's name is filled in however its header is spelled, and an unknown name is an error", async (t) => {
  const page = await open(t, "/playground");
  await editor(page, "headers", '{"authorization": "bearer {{ member }}"}');
  assert.equal((await pressRun(page)).data.followingTab.isLoginRequired, false);
  await editor(page, "headers", '{"Authorization": "Bearer {{membr}}"}');
  assert.match((await pressRun(page)).errors[0].message, /no token named {{membr}}/);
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
