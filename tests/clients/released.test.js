import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { buildClientSchema, getIntrospectionQuery } from "graphql";
import { breakingChanges, releasedFile } from "./released.js";
import { request } from "./server.js";

const released = readFileSync(releasedFile, "utf8");
const served = buildClientSchema(await request({}, getIntrospectionQuery({ inputValueDeprecation: true })));

/** Runs release.js on a copy of the released schema. */
function release(t, input) {
  const folder = mkdtempSync(join(tmpdir(), "released-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const copy = join(folder, "released.graphql");
  copyFileSync(releasedFile, copy);
  const { status, stderr } = spawnSync(process.execPath, ["release.js", copy], { input, encoding: "utf8" });
  return { status, stderr, text: readFileSync(copy, "utf8") };
}

test("the served schema breaks nothing that was released", () => {
  assert.deepEqual(breakingChanges(released, served), []);
});

test("a released field that the server no longer has is found", () => {
  assert.deepEqual(breakingChanges(`${released} extend type Creator { age: Int }`, served), ["Creator.age was removed."]);
});

test("releasing takes in an addition", (t) => {
  const { status, text } = release(t, `${released} extend type Creator { age: Int }`);
  assert.equal(status, 0);
  assert.match(text, /type Creator \{\n {2}age: Int\n/);
});

test("releasing refuses a breaking change, and leaves the file alone", (t) => {
  const { status, stderr, text } = release(t, released.replace("isLoginRequired: Boolean!", "isLoginRequired: Boolean"));
  assert.equal(status, 1);
  assert.match(stderr, /FollowingTab\.isLoginRequired changed type/);
  assert.equal(text, released);
});
