// What the back office does shows on the phone and on the desk. The tests run in turn in one world, and the last ones erase people.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, screenshot, until, vanishes } from "./harness.js";
import { banner, callAs, openPhone, pushesTo } from "./phone.js";

const office = (page, mutation) => callAs(page, "demo-back-office", `mutation { ${mutation} { userErrors { message } } }`);
const pickAccount = (page, label) => page.getByRole("combobox", { name: "Account" }).selectOption({ label });
const studioChoice = (page) => page.locator("#studio option:checked").textContent();

test("the desk takes down a post, audio and an album, and restores each", async (t) => {
  const { page, section, news, press, expandGroupsOf } = await openPhone(t);
  await pickAccount(page, "Juniper Lofi");
  await press("More news");
  await appears(section("News").getByRole("listitem").nth(20));
  await expandGroupsOf("Juniper Lofi");
  const choice = page.getByRole("combobox", { name: "Their item" });
  for (const [kind, type] of [["post", "COMMUNITY_POST"], ["audio", "AUDIO_CONTENT"], ["photo", "PHOTO_CONTENT"]]) {
    const key = await news.filter({ hasText: "Juniper Lofi" }).and(page.locator(`[data-key^="${type}:"]`)).first().getAttribute("data-key");
    const item = page.locator(`.news[data-key="${key}"]`);
    await choice.selectOption(key.replace(type, kind));
    await press("Take down their item");
    await vanishes(item);
    const restore = page.getByRole("list", { name: "Taken down" }).getByRole("button", { name: "Restore" });
    await appears(restore);
    await screenshot(page, "demo-office");
    await restore.click();
    await appears(item);
    await vanishes(restore);
  }
});

test("a member who is picked gets no banner for what has been taken down or hidden from them since", async (t) => {
  const phone = await openPhone(t);
  const { page } = phone;
  async function postToTheo(creator, input) {
    const { post } = await callAs(page, creator, `mutation { postCreate(input: {${input}}) { post { id } userErrors { message } } }`);
    await until(async () => (await pushesTo(page, "Theo")).some(({ id }) => id === `COMMUNITY_POST:${post.id}`));
    return post.id;
  }
  await phone.viewAs("Anonymous");
  await postToTheo("Maple & Moss", `text: "Still there"`);
  await office(page, `postDelete(id: "${await postToTheo("Pixel Otter", `text: "Taken down"`)}")`);
  await postToTheo("심야 괴담회", `text: "For adults", isAdult: true`);
  await callAs(page, "Theo", "mutation { contentPreferenceUpdate(adultContentVisible: false) { userErrors { message } } }");
  const hidden = await postToTheo("Captain Noodle", `text: "Hidden"`);
  await callAs(page, "Theo", `mutation { newsHide(newsId: "COMMUNITY_POST:${hidden}") { userErrors { message } } }`);

  await phone.viewAs("Theo");
  const first = await page.waitForFunction(() => document.querySelector(".push")?.textContent);
  assert.equal(await first.jsonValue(), "Maple & MossStill there"); // the newest that he may see
  assert.equal(await banner(phone).getByText(/Taken down|For adults|Hidden/).count(), 0);
});

test("a suspended member's phone shows the login screen, also on a page, until they are restored", async (t) => {
  const { page, section, tap, press, alert } = await openPhone(t);
  await tap(section("Followed creators"), "Pixel Otter");
  await appears(section("Posts"));
  await office(page, `memberUpsert(id: "101", input: {isActive: false})`); // of which only the stream tells the page
  await appears(section("Creator").getByText("Sign in to see this page"));
  await press("Back");
  await appears(page.getByText("Sign in to see who you follow"));
  await screenshot(page, "demo-suspended");
  assert.deepEqual([await page.locator("#connection").textContent(), await page.locator(".news").count(), await alert.count()], ["", 0, 0]);

  await pickAccount(page, "하나 (suspended)");
  await press("Restore 하나");
  await appears(page.getByText("Live updates"));
  await appears(section("Followed creators").getByText("Pixel Otter"));
});

test("a suspended or erased creator leaves the panels, and their draft passes to nobody", async (t) => {
  const { page, section, press, write, publish, topNews } = await openPhone(t);
  const row = section("Creators").getByText("책 읽는 곰");
  await write("책 읽는 곰", "Post", "The bear's draft");
  await pickAccount(page, "책 읽는 곰");
  await press("Suspend 책 읽는 곰");
  await vanishes(row);
  assert.equal(await studioChoice(page), "Pick a creator");
  await press("Restore 책 읽는 곰");
  await appears(row);

  page.once("dialog", (dialog) => dialog.accept());
  await press("Erase 책 읽는 곰");
  await vanishes(row);
  await appears(page.getByRole("button", { name: "Erase", exact: true, disabled: true }));
  await publish("Captain Noodle", "Post", "Still myself"); // who came after the bear in the list
  await appears(topNews("Still myself").getByText("Captain Noodle"));
});

test("an erased member is signed out, and the others stay who they are", async (t) => {
  const { page, section, viewAs } = await openPhone(t);
  await office(page, `memberErase(id: "101")`);
  await appears(page.getByText("Sign in to see who you follow"));
  await appears(page.getByRole("radio", { name: "Anonymous", checked: true }));
  assert.equal(await page.getByRole("radio", { name: "하나" }).count(), 0);
  await page.reload();
  await appears(page.getByRole("radio", { name: "Anonymous", checked: true }));
  await viewAs("Theo");
  await appears(section("Recent chats").getByText("Inspector Pickle"));
});
