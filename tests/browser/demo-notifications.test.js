// The phone shows what the server's webhook sends. Each test has creators of its own, so none meets another's cooldown.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, screenshot, vanishes } from "./harness.js";
import { banner, callAs, openPhone, pushesTo } from "./phone.js";

const markup = `<img src="/missing" onerror="alert(1)"><em>안녕</em> &amp;`;

/** Returns the types of the pushes that a member was sent about some creators. */
const sentTo = async ({ page }, nickname, ...creatorIds) =>
  (await pushesTo(page, nickname)).filter(({ creatorId }) => creatorIds.includes(creatorId)).map(({ creatorId, type }) => `${creatorId} ${type}`);

test("a live notifies a follower and nobody else, and a tap opens it", async (t) => {
  const [follower, stranger] = [await openPhone(t), await openPhone(t)];
  await stranger.viewAs("새싹");
  await stranger.publish("Pixel Otter", "Live", markup);
  await banner(follower).getByRole("button", { name: "Open the notification" }).hover(); // which keeps it there
  await appears(banner(follower).getByText("Pixel Otter is on air"));
  await appears(banner(follower).getByText(markup));
  await screenshot(follower.page, "demo-notification");
  assert.deepEqual(await sentTo(stranger, "새싹", "6"), []);
  assert.equal(await banner(stranger).getByText(markup).count(), 0);

  await follower.press("Open the notification");
  await appears(follower.section("Live").getByText(markup));
  await vanishes(banner(follower).getByText(markup));
});

test("a second post notifies too, a paid one without its text", async (t) => {
  const phone = await openPhone(t);
  await phone.publish("책 읽는 곰", "Post", "For everyone");
  await appears(banner(phone).getByText("For everyone"));
  await phone.publish("책 읽는 곰", "Post", "For buyers", "Paid");
  await appears(banner(phone).getByText("New post"));
  await phone.press("Close the notification");
  await vanishes(banner(phone).getByText("New post"));
  assert.doesNotMatch(JSON.stringify(await pushesTo(phone.page, "하나")), /For buyers/);
});

test("a member who is picked is told what came while they were away", async (t) => {
  const phone = await openPhone(t);
  await phone.publish("Maple & Moss", "Post", "While the app was closed");
  await appears(phone.page.getByText("Sent to"));
  await phone.viewAs("Theo");
  await appears(banner(phone).getByText("While the app was closed"));
});

test("a banner leaves the arrow of a page and of a server free", async (t) => {
  const phone = await openPhone(t, { reducedMotion: "reduce" });
  await phone.press("Full schedule");
  const back = await phone.page.getByRole("button", { name: "Back" }).boundingBox();
  await callAs(phone.page, "소소한 공방", `mutation { postCreate(input: {text: "Over the page"}) { userErrors { message } } }`);
  const left = await phone.page.waitForFunction(() => document.querySelector(".push")?.getBoundingClientRect().left);
  assert.ok((await left.jsonValue()) >= back.x + back.width);

  await phone.goTo("Servers");
  await phone.press("Juniper Study Hall Opens on general");
  const arrow = await phone.page.getByRole("button", { name: "All servers" }).boundingBox();
  await callAs(phone.page, "심야 괴담회", `mutation { postCreate(input: {text: "Over the server"}) { userErrors { message } } }`);
  const beside = await phone.page.waitForFunction(() => {
    const push = document.querySelector(".push");
    return push?.textContent.includes("Over the server") && push.getBoundingClientRect().left;
  });
  assert.ok((await beside.jsonValue()) >= arrow.x + arrow.width);
});

test("the bell admits lives only, or nothing, and the panel and the creator's page agree", async (t) => {
  const [phone, witness] = [await openPhone(t), await openPhone(t)];
  const level = (name, pressed) => phone.section("Creator").getByRole("group").getByRole("button", { name, pressed });
  await witness.viewAs("Theo");
  await phone.press("Notifications from Captain Noodle: All");
  await phone.tap(phone.section("Followed creators"), "Captain Noodle");
  await appears(level("Lives", true));
  await phone.press("Back");
  await phone.tap(phone.section("Followed creators"), "달빛 라디오");
  await level("None").click();
  await appears(phone.page.getByRole("button", { name: "Notifications from 달빛 라디오: None" }));

  const drafts = [["Captain Noodle", "Post", "Unwanted post"], ["달빛 라디오", "Live", "Unwanted live"], ["Captain Noodle", "Live", "Wanted live"]];
  for (const draft of drafts) {
    await witness.publish(...draft);
    await appears(banner(witness).getByText(draft[2], { exact: true }));
  }
  assert.deepEqual(await sentTo(phone, "하나", "1", "4"), ["4 live.started"]);
});
