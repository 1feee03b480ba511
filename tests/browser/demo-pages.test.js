// What a tap opens. The tests run in turn in one world.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appears, open, screenshot, vanishes } from "./harness.js";
import { callAs, openPhone } from "./phone.js";

const markup = `<img src="/missing" onerror="alert(1)"><em>안녕</em> &amp;`;

test("a creator's page has their lives, posts and audio, each opens, and Back retraces the way", async (t) => {
  const { page, section, tap, press } = await openPhone(t);
  await tap(section("Followed creators"), "Juniper Lofi");
  await appears(section("Posts").getByText("A paid post"));
  assert.equal(await section("Following tab").count(), 0);
  await screenshot(page, "demo-creator");
  await press("More posts");
  await appears(section("Posts").getByRole("listitem").nth(3));

  await tap(section("Lives"), "Beats around the clock");
  await appears(section("Live").getByText("On air, began"));
  await screenshot(page, "demo-live-page");
  await press("Back");
  await appears(section("Posts").getByRole("listitem").nth(3));
  await tap(section("Creator"), "Window Seat");
  await appears(section("Audio").getByText("Slow keys for a long train ride."));
  await press("Back");
  await press("Back");
  await appears(section("Following tab"));
});

test("an album and ranked audio in the news open their pages", async (t) => {
  const { section, news, press } = await openPhone(t);
  for (const [chip, label, page] of [["Albums", "Album", "Album"], ["Charts", "Audio chart", "Audio"]]) {
    await press(chip);
    await appears(section("News").getByRole("button", { name: chip, exact: true, pressed: true }));
    const item = news.filter({ hasText: `${label} ·` }).first();
    const title = await item.locator(".audio b").textContent();
    await item.getByRole("button", { name: `Open ${title}` }).click();
    await appears(section(page).getByRole("heading", { name: title }));
    await press("Back");
  }
});

test("a long post opens whole by keyboard, and Escape returns to the same place in the news", async (t) => {
  const { page, section, news, expandGroupsOf } = await openPhone(t, { reducedMotion: "reduce" });
  await expandGroupsOf("Captain Noodle");
  const ending = "and somebody at the door.";
  const item = news.filter({ hasText: "Read the whole post" });
  const button = item.getByRole("button", { name: "Open Captain Noodle's post" });
  assert.ok(!(await item.textContent()).includes(ending));
  await item.scrollIntoViewIfNeeded();
  const place = await item.boundingBox();
  await button.press("Enter");
  await appears(section("Post").getByText(ending));
  await screenshot(page, "demo-post");
  await page.keyboard.press("Escape");
  await appears(button.and(page.locator(":focus")));
  assert.deepEqual(await item.boundingBox(), place);
});

test("the full schedule goes past the tab's three, and its live opens", async (t) => {
  const { page, section, press } = await openPhone(t);
  await press("Full schedule");
  const rows = section("Schedule").getByRole("listitem");
  await appears(rows.nth(6));
  await rows.filter({ has: page.getByText("Live", { exact: true }) }).last().getByRole("button").click();
  await appears(section("Live").getByText("Begins"));
});

test("a paid post's text reaches the page only once it is bought, for its buyer alone, and goes with a refund", async (t) => {
  const secret = "four chords and a teapot";
  const received = [];
  function before(page) {
    page.on("response", (response) => received.push(response.text().catch(() => "")));
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(payload)));
  }
  const wasReceived = async () => (await Promise.all(received)).some((text) => text.includes(secret));
  const { page, section, news, tap, press, viewAs, expandGroupsOf } = await openPhone(t, { before });
  const locked = news.filter({ hasText: "A paid post" });
  await expandGroupsOf("Juniper Lofi");
  await tap(locked, "Juniper Lofi's post");
  await appears(section("Post").getByText("until it is bought"));
  await screenshot(page, "demo-locked");
  assert.equal(await wasReceived(), false);

  await press("Unlock for 30 coins");
  await appears(section("Post").getByText(secret));
  await appears(section("Post").locator(".photo"));
  await screenshot(page, "demo-unlocked");
  assert.equal(await wasReceived(), true);
  await viewAs("Theo");
  await expandGroupsOf("Juniper Lofi");
  await appears(locked);
  await viewAs("하나");
  await expandGroupsOf("Juniper Lofi");
  await tap(news.filter({ hasText: secret }), "Juniper Lofi's post");
  await press("Refund");
  await appears(section("Post").getByText("until it is bought"));
  await press("Back");
  await appears(locked);
  assert.ok(!(await page.content()).includes(secret));
});

test("a creator's paid post is locked, and its markup is text on every page", async (t) => {
  const { page, section, publish, topNews, tap, press } = await openPhone(t);
  await publish("책 읽는 곰", "Post", markup, "Paid");
  await tap(topNews(/책 읽는 곰.*A paid post/), "책 읽는 곰's post");
  await press("Unlock for 30 coins");
  await appears(section("Post").getByText(markup));
  await tap(section("Post"), "책 읽는 곰");
  await appears(section("Posts").getByText(markup));
  assert.equal(await page.locator("em, [onerror]").count(), 0);
});

test("what the back office takes down leaves its page, and another window by itself", async (t) => {
  const [{ section, news, tap, press, expandGroupsOf }, other] = [await openPhone(t), await openPhone(t)];
  await Promise.all([expandGroupsOf("Pixel Otter"), other.expandGroupsOf("Pixel Otter")]);
  for (const [kind, where, text, name] of [
    ["Post", "News", "GOLDEN OTTERS", "Pixel Otter's post"],
    ["Live", "On air", "사연 읽어 주는 시간", "사연 읽어 주는 시간"],
  ]) {
    await appears(other.section(where).getByText(text));
    await tap(section(where).locator(".news, .live").filter({ hasText: text }), name);
    await press("Take down");
    await appears(section(kind).getByText("is not available."));
    await vanishes(other.section(where).getByText(text));
    await press("Back");
  }
  assert.equal(await news.getByText("GOLDEN OTTERS").count(), 0);
});

test("a creator's page outlasts an unfollow and a reload, but not a block or another member", async (t) => {
  const { page, section, tap, press, viewAs } = await openPhone(t);
  const button = (name) => section("Creator").getByRole("button", { name, exact: true });
  await tap(section("Followed creators"), "소소한 공방");
  await button("Unfollow 소소한 공방").click();
  await appears(button("Follow 소소한 공방"));
  await page.reload();
  await appears(section("Posts").getByRole("listitem"));
  assert.equal(await button("All").count(), 0);
  await press("Block 소소한 공방");
  await appears(page.getByText("This creator is not available."));
  await viewAs("Theo");
  await appears(section("Followed creators").getByText("Maple & Moss"));
});

test("the language holds for queries, for the stream and after a reload", async (t) => {
  const [{ page, section, press }, writer] = [await openPhone(t), await openPhone(t)];
  await page.getByRole("radio", { name: "한국어" }).check();
  await appears(section("최근 대화").getByText("[음성 메시지]"));
  await page.getByRole("radio", { name: "English" }).check();
  await appears(section("Recent chats").getByText("[Voice message]"));
  await writer.publish("Pixel Otter", "Live", "");
  await appears(section("On air").getByText("Pixel Otter's live")); // which only the stream brings

  await press("Full schedule");
  await appears(section("Schedule").getByText("Pixel Otter's live")); // which only a query brings
  await page.getByRole("radio", { name: "日本語" }).check();
  await section("予定").getByRole("button", { name: "Pixel Otterさんのライブを開く" }).click();
  await appears(section("ライブ").getByText("Pixel Otterさんのライブ"));
  await press("戻る");
  await press("戻る");
  await page.reload();
  await appears(section("新着情報").getByText(/^\d位$/));
  await appears(page.getByRole("radio", { name: "日本語", checked: true }));
});

test("at a phone's width a page does not stick out sideways", async (t) => {
  const { page, section, tap } = await openPhone(t, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await tap(section("Followed creators"), "Captain Noodle");
  await appears(section("Posts").getByRole("listitem"));
  await screenshot(page, "demo-creator-narrow");
  assert.equal(await section("Creator").evaluate((screen) => screen.scrollWidth - screen.clientWidth), 0);
});

test("pages have URLs, and the browser's Back, Forward and reload move among them", async (t) => {
  const { page, section, tap, goTo, press } = await openPhone(t);
  const isAt = async (hash, region) => {
    await appears(region);
    assert.equal(new URL(page.url()).hash, hash);
  };
  await tap(section("Followed creators"), "Captain Noodle");
  await tap(section("Posts").getByRole("listitem").filter({ hasText: "eleventh broth" }), "Captain Noodle's post");
  const [creator, post] = [section("Creator").getByRole("heading", { name: "Captain Noodle" }), section("Post").getByText("eleventh broth")];
  await isAt("#/following/creator/4/post/2", post);
  await page.reload();
  await isAt("#/following/creator/4/post/2", post);
  await page.goBack();
  await isAt("#/following/creator/4", creator);
  await page.goBack();
  await isAt("", section("News").getByRole("listitem"));
  await page.goForward();
  await isAt("#/following/creator/4", creator);

  await goTo("Servers");
  await press("Juniper Study Hall Opens on general");
  await isAt("#/servers/2", page.locator(".message"));
  await page.goBack();
  await isAt("#/servers", page.getByText("Opens on general"));
});

test("a URL that is not for this member says so, one that is mistyped shows the tab, and the arrow stays on the site", async (t) => {
  const page = await open(t, "/#/following/creator/4/post/2");
  await appears(page.getByRole("article").getByText("eleventh broth"));
  await page.getByRole("radio", { name: "Anonymous" }).check();
  await page.goBack();
  await appears(page.getByRole("region", { name: "Post" }).getByText("Sign in to see this page"));
  await page.getByRole("radio", { name: "새싹" }).check();
  await page.getByRole("button", { name: "Block Captain Noodle" }).click();
  await appears(page.getByRole("button", { name: "Unblock Captain Noodle" }));
  await page.goBack();
  await appears(page.getByText("This post is not available."));
  await page.getByRole("button", { name: "Back" }).dblclick();
  await appears(page.locator(".news"));

  for (const [hash, text] of [["#/following/post/99999999999999999999", "This post is not available."], ["#/constructor/%E0<b>", "Recent chats"]]) {
    await page.goto(new URL(hash, page.url()).href);
    await appears(page.getByText(text));
  }
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("upcoming audio opens a page that says when it comes out", async (t) => {
  const { page, section, tap } = await openPhone(t);
  const row = section("Coming up").getByRole("listitem").filter({ hasText: "Study Tape" }).first();
  const title = await row.locator(".lines b").textContent();
  await tap(row, title);
  await appears(section("Audio").getByRole("heading", { name: title }));
  await appears(section("Audio").getByText(/Comes out \w+, \w+ \d+, 6:00/));
  await appears(section("Audio").getByText("This audio is not out yet."));
  await screenshot(page, "demo-upcoming");
});

test("lives are listed by their start, with the one on air first", async (t) => {
  const { page, section, tap, press, write } = await openPhone(t);
  const plan = async (title, hours) => {
    const beginAt = new Date(Date.now() + hours * 3_600_000).toISOString();
    return (await callAs(page, "심야 괴담회", `mutation { liveSchedule(input: {title: "${title}", beginAt: "${beginAt}"}) { live { id } userErrors { message } } }`)).live.id;
  };
  await callAs(page, "심야 괴담회", `mutation { liveStart(id: "${await plan("Now", 1)}") { userErrors { message } } }`);
  for (const [title, hours] of [["Second", 20], ["First", 10], ["Fourth", 40], ["Third", 30]]) await plan(title, hours);
  const ours = async (titles) => (await titles.allTextContents()).filter((title) => /^(Now|First|Second|Third|Fourth)$/.test(title));
  const inOrder = ["Now", "First", "Second", "Third", "Fourth"];

  await tap(section("Followed creators"), "심야 괴담회");
  await appears(section("Lives").getByText("Second"));
  assert.deepEqual(await ours(section("Lives").locator("b")), inOrder.slice(0, 3));
  await press("More lives");
  await appears(section("Lives").getByText("Fourth"));
  assert.deepEqual(await ours(section("Lives").locator("b")), inOrder);

  await write("심야 괴담회", "Live", "");
  await appears(page.getByRole("button", { name: "Start Fourth" }));
  assert.deepEqual(await ours(page.locator("#lives .clip")), inOrder);

  await press("Back");
  await press("Full schedule");
  const rows = section("Schedule").getByRole("listitem");
  await appears(rows.getByText("Fourth"));
  assert.deepEqual(await ours(rows.locator(".lines b")), inOrder);
  const onAir = await rows.evaluateAll((all) => all.map((row) => Number(Boolean(row.querySelector(".hot")))));
  assert.deepEqual(onAir, onAir.toSorted().toReversed());
});
