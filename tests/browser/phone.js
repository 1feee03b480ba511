// What a visitor can do on the demo page.
import { appears, open } from "./harness.js";

/** Opens the demo page as its first member, and waits until it listens for changes. */
export async function openPhone(t, options) {
  const page = await open(t, "/", options);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const section = (name) => page.getByRole("region", { name, exact: true });
  const news = section("News").getByRole("listitem");
  await appears(page.getByText("Live updates"));
  await appears(news);
  return {
    page,
    press,
    section,
    news,
    topNews: (text) => news.first().filter({ hasText: text }),
    viewAs: (name) => page.getByRole("radio", { name }).check(),
    goTo: (screen) => page.getByRole("navigation", { name: "Screens" }).getByRole("button", { name: screen }).click(),
    async publish(creator, kind, text, ...options) {
      await page.getByRole("combobox", { name: "Creator" }).selectOption(creator);
      await page.getByRole("radio", { name: kind }).check();
      await page.getByLabel("Text or title").fill(text);
      for (const name of options) await page.getByRole("checkbox", { name }).check();
      await page.locator("#studio button").click();
    },
  };
}
