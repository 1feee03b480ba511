// The whole phone is in the language that is picked.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ja } from "../../internal/api/web/demo/phrases-ja.js";
import { ko } from "../../internal/api/web/demo/phrases-ko.js";
import { appears, open, screenshot } from "./harness.js";
import { callAs } from "./phone.js";

const written = new Set("nickname title text body detail name description originalWorkTitle content targetName lastMessage".split(" "));
const withoutLatin = (json) => JSON.stringify(JSON.parse(json, (key, value) => (written.has(key) && value ? value.replace(/[a-z]/gi, "○") : value)));

/** Takes the Latin letters out of what members wrote, so that any that show on the phone are the page's own. */
async function maskWhatMembersWrote(page) {
  await page.route("**/graphql", async (route) => {
    const response = await route.fetch().catch(() => null); // the test may end while a request is open
    await route.fulfill({ response, body: withoutLatin(await response?.text().catch(() => "{}") ?? "{}") }).catch(() => {});
  });
  await page.routeWebSocket(/graphql/, (socket) => socket.connectToServer().onMessage((message) => socket.send(withoutLatin(message))));
}

/** Returns the English words on the phone: in its text, shown or not, and in its labels. */
async function englishOn(page) {
  const text = await page.locator("#phone").evaluate((phone) => {
    const labels = [phone, ...phone.querySelectorAll("*")].flatMap((element) => [element.ariaLabel, element.title, element.placeholder]);
    return [phone.textContent, ...labels].join(" ");
  });
  return text.replace(/homefeed|AI|DM/g, "").match(/[a-z]+/gi) ?? [];
}

for (const [code, say, creator] of [["ko", ko, "Pixel Otter"], ["ja", ja, "Captain Noodle"]]) {
  test(`a browser in "${code}" gets a phone with no English on any screen, page or banner`, async (t) => {
    const page = await open(t, "/", { locale: code, before: maskWhatMembersWrote });
    const phone = page.locator("#phone");
    async function check(name, sign) {
      await appears(phone.locator(sign).locator("visible=true"));
      assert.deepEqual(await englishOn(page), [], name);
      await screenshot(page, `demo-${code}-${name}`);
    }
    await appears(page.getByText(say.connected));
    assert.deepEqual([await phone.getAttribute("lang"), await page.locator("html").getAttribute("lang")], [code, "en"]);
    await check("tab", ".news");

    const { live } = await callAs(page, creator, "mutation { liveSchedule(input: {}) { live { id } userErrors { message } } }");
    await callAs(page, creator, `mutation { liveStart(id: "${live.id}") { userErrors { message } } }`);
    const banner = await page.waitForFunction(() => document.querySelector(".push")?.textContent);
    const masked = creator.replace(/[a-z]/gi, "○");
    assert.equal(await banner.jsonValue(), say.isOnAir(masked) + say.untitledLive(masked));
    await phone.locator(".news .hide").last().click();
    await check("undo", "#undo button");

    const idOf = async (type) => (await phone.locator(`[data-key^="${type}:"]:is(.news, .schedule)`).first().getAttribute("data-key")).split(":")[1];
    const [audio, upcoming] = [await idOf("AUDIO_CONTENT"), await idOf("AUDIO")];
    for (const [name, path, sign] of [
      ["creator", "following/creator/2", ".profile"],
      ["locked", "following/post/1", ".paywall"],
      ["audio", `following/audio/${audio}`, "article .photo"],
      ["upcoming", `following/audio/${upcoming}`, ".paywall"],
      ["live", `following/live/${live.id}`, "article"],
      ["missing", "following/photo/1", ".page .placeholder"],
      ["schedule", "following/schedule", ".page .schedule"],
      ["words", "following/words", ".words"],
      ["characters", "characters", ".card"],
      ["servers", "servers", "#servers .card"],
      ["server", "servers/2", ".message"],
    ]) {
      await page.goto(new URL(`#/${path}`, page.url()).href);
      await check(name, sign);
    }
    await page.getByRole("radio", { name: "Anonymous" }).check();
    await check("signed-out", ".notice");
  });
}
