// The tests run in turn in one world, so what one hides for good is no other's concern.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, screenshot, vanishes } from "./harness.js";
import { openPhone } from "./phone.js";

const markup = `<img src="/missing" onerror="alert(1)"><em>안녕</em> &amp;`;

test("the first screen has every section, and every picture loads", async (t) => {
  const { page, section } = await openPhone(t);
  for (const name of ["Followed creators", "On air", "Recent chats", "This month", "News"]) {
    await appears(section(name).getByRole("listitem"));
  }
  await page.waitForFunction(() => [...document.images].every((image) => image.naturalWidth > 0));
  await screenshot(page, "demo");
});

test("at a phone's width nothing sticks out sideways", async (t) => {
  const { page, publish, topNews } = await openPhone(t, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await screenshot(page, "demo-narrow");

  const word = "W".repeat(200);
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

test("more news goes past the first 30, and marking it seen clears the badge", async (t) => {
  const { page, press, news } = await openPhone(t);
  assert.equal(await news.count(), 30);
  await press("More news");
  await appears(news.nth(30));
  await vanishes(page.getByRole("button", { name: "More news" }));

  await appears(page.locator("#unread"));
  await press("Mark all seen");
  await vanishes(page.locator("#unread"));
  await vanishes(news.getByRole("img", { name: "Unread" }));
});

test("a post shows in another window by itself, with its markup as text", async (t) => {
  const [reader, writer] = [await openPhone(t), await openPhone(t)];
  await writer.publish("책 읽는 곰", "Post", markup, "Picture");
  await appears(reader.topNews(markup).getByRole("img", { name: "Unread" }));
  assert.equal(await reader.news.locator("em, [onerror]").count(), 0);
  await screenshot(writer.page, "demo-news");
});

test("audio that is released later comes to the top of the news by itself", async (t) => {
  const { page, publish, topNews } = await openPhone(t);
  const asked = Date.now();
  await publish("Juniper Lofi", "Audio", markup, "Picture", "In 10 seconds");
  await appears(page.getByText("Sent to Juniper Lofi's followers. It shows in 10 seconds."));
  await appears(topNews(markup).filter({ hasText: "Juniper Lofi" }));
  assert.ok(Date.now() - asked >= 9000, "it showed before its release"); // a release is in whole seconds
});

test("a picture on another host is not fetched", async (t) => {
  const { page, topNews } = await openPhone(t);
  const elsewhere = page.url().replace("127.0.0.1", "localhost");
  const { creators } = await (await page.request.get(`${page.url()}demo/personas`)).json();
  await page.request.post(`${page.url()}graphql`, {
    headers: { Authorization: `Bearer ${creators[0].token}` },
    data: { query: `mutation { postCreate(input: {text: "From afar", imagePath: "${elsewhere}pictures/a.png"}) { post { id } } }` },
  });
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
    const { press, section, news } = await openPhone(t);
    await press("More news");
    await appears(news.nth(30));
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
  await goTo("Servers");
  await appears(page.getByText("Opens on 수다"));
  await screenshot(page, "demo-servers");
  await press("Juniper Study Hall Opens on check-ins");
  await press("Earlier messages");
  await appears(messages.nth(44));

  await viewAs("Theo");
  await appears(page.getByText("Opens on general"));
});

test("a refused mutation shows the server's reason, and keeps what was typed", async (t) => {
  const { page, publish } = await openPhone(t);
  const title = "x".repeat(256);
  await publish("Juniper Lofi", "Audio", title);
  await appears(page.getByRole("alert").getByText("255"));
  assert.equal(await page.getByLabel("Text or title").inputValue(), title);
});

test("a stream that broke comes back with what it missed, and takes the outage's error away", async (t) => {
  let socket;
  const before = (page) => page.routeWebSocket(/graphql/, (route) => (socket = route).connectToServer());
  const [reader, writer] = [await openPhone(t, { before, expected: /ERR_FAILED/ }), await openPhone(t)];
  await reader.page.route("**/graphql", (route) => route.abort(), { times: 1 });
  await reader.press("More news");
  await appears(reader.page.getByRole("alert").getByText("cannot be reached"));
  await socket.close();
  await appears(reader.page.getByText("Reconnecting"));
  await writer.publish("책 읽는 곰", "Post", "While you were away");
  await appears(reader.topNews("While you were away"));
  await appears(reader.page.getByText("Live updates"));
  await vanishes(reader.page.getByRole("alert"));
});

test("a page that outlived its demo gets new tokens by itself", async (t) => {
  async function withOldTokens(route) {
    const json = await (await route.fetch()).json();
    for (const persona of Object.values(json).flat()) persona.token = persona.token.replace(/[^.]+$/, "A".repeat(43));
    await route.fulfill({ json });
  }
  const before = (page) => page.route("**/demo/personas", withOldTokens, { times: 1 });
  const { page, goTo } = await openPhone(t, { before, expected: /status of 401/ });
  await goTo("Servers");
  await appears(page.getByText("Juniper Study Hall"));
  assert.equal(await page.getByRole("alert").count(), 0);
});
