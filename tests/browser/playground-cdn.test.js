// The playground of a build without npm. Its requests to the CDN are answered from node_modules, and never leave the machine.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pressRun, run } from "./graphiql.js";
import { appears, open } from "./harness.js";

const cdn = "https://cdn.jsdelivr.net/npm/**";
const modules = join(import.meta.dirname, "../../internal/api/web/node_modules");

test("the CDN page has the examples and is signed in, on the files and versions that a build with npm embeds", async (t) => {
  const versions = [];
  function fromNodeModules(route) {
    const [, name, asked, file] = route.request().url().match(/npm\/([^@]+)@([^/]+)\/(.+)/);
    versions.push([asked, JSON.parse(readFileSync(join(modules, name, "package.json"))).version]);
    return route.fulfill({ path: join(modules, name, file), headers: { "Access-Control-Allow-Origin": "*" } });
  }
  const page = await open(t, "/playground", { before: (page) => page.route(cdn, fromNodeModules) });

  assert.equal((await pressRun(page)).data.followingTab.isLoginRequired, false);
  assert.equal(await page.getByRole("tab").count(), readdirSync(join(modules, "../examples")).length);
  assert.ok((await run(page, "PublishPost")).data.postCreate.post);
  await run(page, "TabChanged", "FOLLOWING_CREATORS");
  assert.equal(versions.length, 4);
  for (const [asked, installed] of versions) assert.equal(asked, installed);
});

test("when the CDN cannot be reached the page says what to do", async (t) => {
  const page = await open(t, "/playground", { before: (page) => page.route(cdn, (route) => route.abort()), expected: /ERR_FAILED/ });
  await appears(page.getByText("install npm"));
});
