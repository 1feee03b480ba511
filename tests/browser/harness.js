// Opens pages of a running server in headless Chromium. browser_test.go starts the server and sets the environment.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium } from "playwright-core";

const { SERVER_URL, SQL_URL, ZONE, CHROMIUM, SCREENSHOT_DIR } = process.env;

// Long because the machine may be busy, and never what a test measures.
const patience = 60_000;

const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
after(() => browser.close());

/**
 * Opens a path for the length of a test, which fails if the page logs an error or calls another host.
 * `before` may prepare the page, and `expected` matches errors that the test causes. Other options go to the browser's context.
 */
export async function open(t, path, { before, expected, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, timezoneId: ZONE, ...options });
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("websocket", (socket) => new URL(socket.url()).host !== new URL(SERVER_URL).host && faults.push(`an outside socket: ${socket.url()}`));
  await context.route(
    (url) => url.origin !== SERVER_URL,
    (route) => {
      faults.push(`an outside request: ${route.request().url()}`);
      return route.abort();
    },
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults.filter((fault) => !expected?.test(fault)), []);
  });
  await before?.(page);
  await page.goto(SERVER_URL + path);
  return page;
}

/** Saves a picture of the page, if SCREENSHOT_DIR asks for them. */
export async function screenshot(page, name) {
  if (SCREENSHOT_DIR) await page.screenshot({ path: join(SCREENSHOT_DIR, `${name}.png`), fullPage: true });
}

/** Runs SQL as another system would, in a suite whose server allows it. */
export async function sql(statements) {
  const response = await fetch(SQL_URL, { method: "POST", body: statements });
  assert.ok(response.ok, await response.text());
}

/** Waits for something that the page does not show. */
export async function until(isDone) {
  for (const start = Date.now(); !(await isDone()); await setTimeout(100)) assert.ok(Date.now() - start < patience, `still not ${isDone}`);
}

export const appears = (locator) => locator.first().waitFor();
export const vanishes = (locator) => locator.first().waitFor({ state: "hidden" });
