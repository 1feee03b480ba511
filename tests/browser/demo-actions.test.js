// What a visitor asks for happens once, and in order.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, vanishes } from "./harness.js";
import { isOperation, mutationsOf, openPhone } from "./phone.js";

/** Double-clicks so slowly that the first click's effect has been drawn before the second. */
async function doubleClick(page, control, effect, position) {
  await control.click({ position });
  await effect();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** Returns the mutations sent so far. Actions keep their order, so once one more is done, no earlier one is still to come. */
async function settled({ page }, mutations) {
  const isOn = await page.getByRole("switch").isChecked();
  await page.getByRole("switch").click();
  await appears(page.getByRole("switch", { checked: !isOn }));
  return mutations.slice(0, -1);
}

/** Holds the page's requests for an operation back, and returns a function that lets them go. */
async function holdBack(page, operation) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/graphql", async (route) => {
    if (isOperation(route.request(), operation)) await released;
    await route.fallback();
  });
  return release;
}

test("a double-click on End ends one live", async (t) => {
  const phone = await openPhone(t);
  const button = (name) => phone.page.getByRole("button", { name });
  for (const title of ["Earlier", "Later"]) {
    await phone.publish("Maple & Moss", "Live", title);
    await appears(button(`End ${title}`));
  }
  const mutations = mutationsOf(phone.page);
  await doubleClick(phone.page, button("End Later"), () => vanishes(button("End Later")));
  assert.deepEqual(await settled(phone, mutations), ["EndLive"]);
});

test("a double-click on Unfollow does not follow again", async (t) => {
  const phone = await openPhone(t);
  const button = (name) => phone.page.getByRole("button", { name, exact: true });
  const mutations = mutationsOf(phone.page);
  await doubleClick(phone.page, button("Unfollow 소소한 공방"), () => appears(button("Follow 소소한 공방")));
  assert.deepEqual(await settled(phone, mutations), ["Unfollow"]);
});

test("two quick clicks on the bell are two steps, even before the first is answered", async (t) => {
  const { page } = await openPhone(t);
  const bell = (level) => page.getByRole("button", { name: `Notifications from Pixel Otter: ${level}` });
  const release = await holdBack(page, "mutation SetLevel");
  await bell("All").dblclick();
  release();
  await appears(bell("None"));
});

test("a double-click on a server's card visits no channel", async (t) => {
  const phone = await openPhone(t);
  const { page } = phone;
  await phone.goTo("Servers");
  const mutations = mutationsOf(page);
  const overSecondChannel = { x: 120, y: 28 };
  await doubleClick(page, page.getByRole("button", { name: "Opens on 수다" }), () => appears(page.locator(".message")), overSecondChannel);
  await appears(page.locator("#servers nav button:hover"));
  assert.deepEqual(await settled(phone, mutations), []);
});

test("pressing Enter again before the answer does nothing more", async (t) => {
  const phone = await openPhone(t);
  const mutations = mutationsOf(phone.page);
  const release = await holdBack(phone.page, "mutation CreatePost");
  await phone.write("Pixel Otter", "Post", "Only once");
  await phone.page.locator("#studio button").press("Enter");
  await phone.page.keyboard.press("Enter");
  release();
  assert.deepEqual(await settled(phone, mutations), ["CreatePost"]);
});

test("of several quick channel clicks the last is saved, even if the first is slow", async (t) => {
  const phone = await openPhone(t);
  const { page, goTo, press } = phone;
  await goTo("Servers");
  await press("Juniper Study Hall Opens on general");
  const mutations = mutationsOf(page);
  const release = await holdBack(page, "mutation VisitChannel");
  for (const channel of ["library", "tips", "library", "check-ins"]) await press(channel);
  assert.deepEqual(mutations, ["VisitChannel"]);
  release();
  assert.equal((await settled(phone, mutations)).length, 4);
  await press("All servers");
  await appears(page.getByText("Opens on check-ins"));
});

for (const [kind, operation, where] of [
  ["Post", "CreatePost", "News"],
  ["Audio", "UploadAudio", "News"],
  ["Live", "ScheduleLive", "On air"],
]) {
  test(`${kind}: publishing again after a lost answer makes one, even after a reload, and publishing anew makes another`, async (t) => {
    const { page, publish, section, alert, groups } = await openPhone(t, { expected: /ERR_FAILED/ });
    const text = `A lost ${kind}`;
    const ids = [];
    await page.route("**/graphql", async (route) => {
      if (!isOperation(route.request(), `mutation ${operation}`)) return route.fallback();
      const { query, variables } = route.request().postDataJSON();
      const withId = query.replace("userErrors", `made: ${kind.toLowerCase()} { id } userErrors`);
      const json = await (await route.fetch({ postData: { query: withId, variables } })).json();
      ids.push(Object.values(json.data)[0].made.id);
      return ids.length === 1 ? route.abort() : route.fulfill({ json });
    });
    await publish("책 읽는 곰", kind, text);
    await appears(alert.getByText("cannot be reached"));
    await page.reload();
    await appears(page.getByText("Live updates"));
    await page.locator("#studio button").click();
    await appears(page.getByText("Sent to"));
    assert.deepEqual(ids, [ids[0], ids[0]]);

    await publish("책 읽는 곰", kind, text);
    if (where === "News") await groups.filter({ hasText: text }).getByRole("button", { expanded: false, name: "more that day" }).click();
    await appears(section(where).getByText(text).nth(1));
    assert.equal(new Set(ids).size, 2);
  });
}
