// What a visitor can do on the demo page.
import assert from "node:assert/strict";
import { appears, open, vanishes } from "./harness.js";

/** Opens the demo page as its first member, and waits until it listens for changes. */
export async function openPhone(t, options) {
  const page = await open(t, "/", options);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const section = (name) => page.getByRole("region", { name, exact: true });
  const groups = section("News").getByRole("listitem");
  const news = groups.locator(".news");
  async function write(creator, kind, text, ...options) {
    await page.getByRole("combobox", { name: "Creator" }).selectOption({ label: creator });
    await page.getByRole("radio", { name: kind }).check();
    await page.getByLabel("Text or title").fill(text);
    for (const name of options) await page.getByRole("checkbox", { name }).check();
  }
  await appears(page.getByText("Live updates"));
  await appears(news);
  return {
    page,
    press,
    section,
    groups,
    news,
    // Which of the demo's items share a day depends on when the test runs.
    async expandGroupsOf(creator) {
      await appears(news);
      const collapsed = groups.getByRole("button", { name: `from ${creator}`, expanded: false });
      for (let left = await collapsed.count(); left > 0; left--) {
        await collapsed.first().click();
        await vanishes(collapsed.nth(left - 1));
      }
    },
    tap: (where, name) => where.getByRole("button", { name: `Open ${name}`, exact: true }).first().click(),
    alert: page.getByRole("alert"),
    topNews: (text) => news.first().filter({ hasText: text }),
    viewAs: (name) => page.getByRole("radio", { name }).check(),
    goTo: (screen) => page.getByRole("navigation", { name: "Screens" }).getByRole("button", { name: screen }).click(),
    // Every page of a headless browser has the focus, so it never gets this event by itself.
    comeBack: () => page.evaluate(() => dispatchEvent(new Event("focus"))),
    write,
    async publish(...draft) {
      await write(...draft);
      await page.locator("#studio button").click();
    },
  };
}

/** Returns the place of the phone's banners. */
export const banner = ({ page }) => page.getByRole("status", { name: "Notification" });

async function fetchAs(page, nickname, path, options) {
  const url = (path) => new URL(path, page.url()).href;
  const personas = await (await page.request.get(url("/demo/personas"))).json();
  const { token } = Object.values(personas).flat().find((persona) => persona.nickname === nickname);
  return (await page.request.fetch(url(path), { ...options, headers: { Authorization: `Bearer ${token}` } })).json();
}

/** Runs a mutation as the persona of that name, past the page, expects no error, and returns the payload. */
export async function callAs(page, nickname, query, variables) {
  const { data, errors } = await fetchAs(page, nickname, "/graphql", { method: "POST", data: { query, variables } });
  assert.deepEqual(errors ?? Object.values(data)[0].userErrors, []);
  return Object.values(data)[0];
}

/** Returns what the push sender holds for the member of that name. */
export const pushesTo = (page, nickname) => fetchAs(page, nickname, "/demo/notifications");

/** Matches the page's requests for an operation, such as "mutation Follow". */
export const isOperation = (request, operation) => request.postData()?.startsWith(`{"query":"${operation}`);

/** Returns a list that gains the name of each mutation that the page sends from now on. */
export function mutationsOf(page) {
  const names = [];
  page.on("request", (request) => isOperation(request, "mutation") && names.push(request.postData().match(/mutation (\w+)/)[1]));
  return names;
}
