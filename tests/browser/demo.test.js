// The tests run in turn in one world, so what one hides for good is no other's concern.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, screenshot, vanishes } from "./harness.js";
import { callAs, openPhone } from "./phone.js";

const markup = `<img src="/missing" onerror="alert(1)"><em>안녕</em> &amp;`;

test("the first screen has every section, and every picture loads", async (t) => {
  const { page, section } = await openPhone(t, { viewport: { width: 1160, height: 974 }, deviceScaleFactor: 1.5 }); // as the README shows it
  for (const name of ["Followed creators", "On air", "Recent chats", "Coming up", "News"]) {
    await appears(section(name).getByRole("listitem"));
  }
  await appears(section("News").locator(".duration").getByText(/^\d+:\d\d$/)); // this and the likes are publicData
  await appears(section("News").getByRole("img", { name: /^\d+ likes$/ }));
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  await screenshot(page, "demo");
});

test("at a phone's width nothing sticks out sideways", async (t) => {
  const { page, publish, topNews } = await openPhone(t, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await screenshot(page, "demo-narrow");

  const word = "W".repeat(140);
  await publish("Pixel Otter", "Post", word);
  await appears(topNews(word));
  assert.equal(await page.locator("#following").evaluate((screen) => screen.scrollWidth - screen.clientWidth), 0);
});

test("each member has a tab of their own", async (t) => {
  const { section, viewAs } = await openPhone(t);
  const creators = section("Followed creators").getByRole("listitem");
  await viewAs("새싹");
  await appears(section("Recent chats").getByText("미르"));
  assert.deepEqual(await creators.allInnerTexts(), ["달빛 라디오", "Juniper Lofi", "소소한 공방"]);
  await viewAs("Theo");
  await appears(section("Recent chats").getByText("Inspector Pickle"));
  assert.equal(await creators.count(), 6);
  await appears(section("On air").getByText("(19+)"));
});

test("an anonymous visitor is asked to sign in, and still sees the characters", async (t) => {
  const { page, section, viewAs, goTo } = await openPhone(t);
  await viewAs("Anonymous");
  await appears(page.getByText("Sign in to see who you follow"));
  assert.equal(await section("News").count(), 0);
  await screenshot(page, "demo-anonymous");
  await goTo("AI characters");
  await appears(section("AI characters").getByText("Inspector Pickle"));
  await screenshot(page, "demo-characters");
  await goTo("Servers");
  await appears(page.getByText("Sign in to see your servers"));
});

test("more news goes past the first 20 groups, and marking it seen clears the badge and leaves the focus in the news", async (t) => {
  const { page, press, groups, news } = await openPhone(t);
  const more = page.getByRole("button", { name: "More news" });
  assert.equal(await groups.count(), 20);
  await more.click();
  await appears(groups.nth(20));
  if (await more.isVisible()) await more.click(); // at some hours the demo has just over 40
  await vanishes(more);

  await appears(page.locator("#unread"));
  await press("Mark all seen");
  await vanishes(page.locator("#unread"));
  await vanishes(news.getByRole("img", { name: "Unread" }));
  assert.equal(await page.evaluate(() => document.activeElement.id), "newsGroups");
});

test("a post shows in another window by itself, with its markup as text", async (t) => {
  const [reader, writer] = [await openPhone(t), await openPhone(t)];
  await writer.publish("책 읽는 곰", "Post", markup, "Picture");
  await appears(reader.topNews(markup).getByRole("img", { name: "Unread" }));
  assert.equal(await reader.news.locator("em, [onerror]").count(), 0);
  await screenshot(writer.page, "demo-news");
});

test("after 21:00 the tab has three rows that are still to come, and timed audio is in the full schedule and then comes to the top of the news", async (t) => {
  const { page, publish, press, section, topNews } = await openPhone(t);
  const rows = section("Coming up").getByRole("listitem");
  const times = await rows.locator("time").evaluateAll((all) => all.map((time) => Date.parse(time.dateTime)));
  assert.deepEqual(times.map((time) => time > Date.now()), [true, true, true]);

  const title = `${markup}, a title`;
  const asked = Date.now();
  await publish("Juniper Lofi", "Audio", title, "Picture", "In 10 seconds");
  await appears(page.getByText("Sent to Juniper Lofi's followers. It is in their schedule now, and in their news in 10 seconds."));
  await press("Full schedule");
  await appears(section("Schedule").getByRole("listitem").nth(3).filter({ hasText: title }).filter({ hasText: "Juniper Lofi" }));
  await screenshot(page, "demo-schedule");
  await press("Back");
  await appears(topNews(title).filter({ hasText: "Juniper Lofi" }));
  assert.ok(Date.now() - asked >= 9000, "it showed before its release"); // a release is in whole seconds
});

test("a picture on another host is not fetched", async (t) => {
  const { page, topNews } = await openPhone(t);
  const elsewhere = page.url().replace("127.0.0.1", "localhost");
  await callAs(page, "달빛 라디오", `mutation { postCreate(input: {text: "From afar", imagePath: "${elsewhere}pictures/a.png"}) { userErrors { message } } }`);
  await appears(topNews("From afar"));
  assert.equal(await topNews("From afar").locator(".photo").count(), 0);
});

test("a live is on air from its start to its end", async (t) => {
  const { page, publish, press, section } = await openPhone(t);
  await publish("Pixel Otter", "Live", markup);
  await appears(section("On air").getByText(markup));
  await screenshot(page, "demo-live");
  await press(`End ${markup}`);
  await vanishes(section("On air").getByText(markup));
});

test("a follow shows in another window by itself, and brings only later news", async (t) => {
  const [phone, other] = [await openPhone(t), await openPhone(t)];
  await phone.press("Follow Maple & Moss");
  await appears(other.section("Followed creators").getByText("Maple & Moss"));
  await appears(other.page.getByRole("button", { name: "Unfollow Maple & Moss" }));
  await phone.publish("Maple & Moss", "Post", "Welcome to the greenhouse");
  await appears(other.topNews("Welcome to the greenhouse"));
  assert.equal(await other.news.filter({ hasText: "Maple & Moss" }).count(), 1);
});

test("following again brings the creator back without their old news", async (t) => {
  const { press, section, news } = await openPhone(t);
  const [creator, theirNews] = [section("Followed creators"), news].map((where) => where.getByText("소소한 공방"));
  await press("More news");
  await appears(theirNews);
  await press("Unfollow 소소한 공방");
  await vanishes(creator);
  await press("Follow 소소한 공방");
  await appears(creator);
  assert.equal(await theirNews.count(), 0);
});

for (const [hide, show, staysFollowed] of [
  ["Mute", "Unmute", true],
  ["Block", "Unblock", false],
]) {
  test(`${hide} hides a creator's news on every page until ${show}`, async (t) => {
    const { press, section, groups, news } = await openPhone(t);
    await press("More news");
    await appears(groups.nth(20));
    await press(`${hide} Captain Noodle`);
    await vanishes(news.getByText("Captain Noodle"));
    assert.equal(await section("Followed creators").getByText("Captain Noodle").isVisible(), staysFollowed);
    await press(`${show} Captain Noodle`);
    await appears(news.getByText("Captain Noodle"));
  });
}

test("the adult preference shows adult lives and characters, but not to an unverified member in Korea", async (t) => {
  const { page, section, viewAs, goTo } = await openPhone(t);
  const adultCharacter = section("AI characters").getByText("Madame Vesper");
  const adultLive = section("On air").getByText("(19+)");
  assert.equal(await adultLive.count(), 0);
  await page.getByRole("switch").click();
  await appears(adultLive);
  await goTo("AI characters");
  await appears(adultCharacter);

  await viewAs("새싹");
  await page.getByRole("switch", { checked: false }).click();
  await appears(page.getByText("Still hidden"));
  await vanishes(adultCharacter);
});

test("a server opens on the channel that this member last visited there", async (t) => {
  const { page, press, goTo, viewAs } = await openPhone(t);
  const messages = page.locator(".message");
  await goTo("Servers");
  await press("Juniper Study Hall Opens on general");
  await appears(messages.getByText("Mics off, kettles on."));
  await screenshot(page, "demo-server");
  await press("library");
  await appears(page.getByText("A voice channel"));
  await press("check-ins");
  await appears(messages.nth(29));

  await page.reload();
  await appears(page.getByText("Live updates"));
  await press("All servers");
  await appears(page.getByText("Opens on 수다"));
  await screenshot(page, "demo-servers");
  await press("Juniper Study Hall Opens on check-ins");
  await press("Earlier messages");
  await appears(messages.nth(44));

  await viewAs("Theo");
  await appears(page.getByText("Opens on general"));
});

test("a block says why chats stay", async (t) => {
  const { page, press, section } = await openPhone(t);
  await press("Block 달빛 라디오");
  await vanishes(section("Followed creators").getByText("달빛 라디오"));
  await appears(page.getByText("Chats stay after a block"));
  await appears(section("Recent chats").getByText("달빛 라디오"));
  await press("Unblock 달빛 라디오");
  await vanishes(page.getByText("Chats stay after a block"));
});

test("a character can be blocked on its card, and unblocked among the creators", async (t) => {
  const { page, press, goTo, section } = await openPhone(t);
  const character = section("AI characters").getByText("Inspector Pickle");
  await goTo("AI characters");
  await press("Block Inspector Pickle");
  await vanishes(character);
  await screenshot(page, "demo-blocked");
  await press("Unblock Inspector Pickle");
  await appears(character);
});

test("a post may be only a picture", async (t) => {
  const { publish, topNews } = await openPhone(t);
  await publish("심야 괴담회", "Post", "", "Picture");
  await appears(topNews(/심야 괴담회.*just now/).locator(".photo"));
});

test("a live with a blank title has the same name in the studio as on air", async (t) => {
  const { publish, press, section } = await openPhone(t);
  const live = section("On air").getByText("Pixel Otter's live");
  await publish("Pixel Otter", "Live", " ");
  await appears(live);
  await press("End Pixel Otter's live");
  await vanishes(live);
});
