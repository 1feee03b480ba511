// The playground of a server that hands out no tokens. TOKEN is that of a member called Reader.
import assert from "node:assert/strict";
import { test } from "node:test";
import { editor, newTab, pressRun, run, stored } from "./graphiql.js";
import { open, screenshot } from "./harness.js";

const { TOKEN } = process.env;
const reader = { data: { viewer: { nickname: "Reader" } }, extensions: { cost: 101 } };

test("one paste of a token serves every tab, a new one, and the page after a reload", async (t) => {
  const page = await open(t, "/playground");
  assert.equal((await pressRun(page)).data.followingTab.isLoginRequired, true);
  await screenshot(page, "playground-serve");
  await page.getByLabel("Token").fill(TOKEN);
  assert.equal((await pressRun(page)).data.followingTab.isLoginRequired, false);
  assert.ok((await run(page, "PageNews")).data.viewer);
  await run(page, "TabChanged", "FOLLOWING_CREATORS");
  await run(page, "FollowingTab");
  await newTab(page);
  assert.deepEqual(await pressRun(page), reader);

  await stored(page, "query Me");
  await page.reload();
  assert.deepEqual(await pressRun(page), reader);
  assert.equal(await page.getByRole("tab").count(), 38);
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(TOKEN), "the token outlasts the browser's tab");
});

test("a token may be pasted with its scheme and spaces, or written under Headers", async (t) => {
  const page = await open(t, "/playground");
  await newTab(page);
  await page.getByLabel("Token").fill(` Bearer ${TOKEN} `);
  assert.deepEqual(await pressRun(page), reader);
  await page.getByLabel("Token").fill("another");
  await editor(page, "headers", JSON.stringify({ authorization: `Bearer ${TOKEN}` }));
  assert.deepEqual(await pressRun(page), reader);
});

test("a subscription with a bad token, or none, gets the server's reason from its first request", async (t) => {
  const page = await open(t, "/playground", { expected: /status of 401/ });
  let requests = 0;
  page.on("request", (request) => (requests += request.postData()?.includes("subscription TabChanged") ? 1 : 0));
  for (const token of ["", "not a token"]) {
    await page.getByLabel("Token").fill(token);
    const [error] = (await run(page, "TabChanged", "errors")).errors;
    assert.deepEqual([error.extensions.code, error.stack], ["UNAUTHENTICATED", undefined]);
  }
  assert.equal(requests, 2);
});

test("a server that cannot be reached is a sentence, without a stack trace", async (t) => {
  const page = await open(t, "/playground", { expected: /ERR_FAILED/ });
  await pressRun(page);
  await page.route("**/graphql", (route) => route.abort());
  assert.deepEqual(await pressRun(page), { errors: [{ message: "The request could not be sent: Failed to fetch" }] });
});
