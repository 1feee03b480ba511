// What a visitor can do on the demo page.
import { appears, open } from "./harness.js";

/** Opens the demo page as its first member, and waits until it listens for changes. */
export async function openPhone(t, options) {
  const page = await open(t, "/", options);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const section = (name) => page.getByRole("region", { name, exact: true });
  const news = section("News").getByRole("listitem");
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
    news,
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

/** Matches the page's requests for an operation, such as "mutation Follow". */
export const isOperation = (request, operation) => request.postData()?.startsWith(`{"query":"${operation}`);

/** Returns a list that gains the name of each mutation that the page sends from now on. */
export function mutationsOf(page) {
  const names = [];
  page.on("request", (request) => isOperation(request, "mutation") && names.push(request.postData().match(/mutation (\w+)/)[1]));
  return names;
}
