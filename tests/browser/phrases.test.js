// The phone's three files of phrases agree with each other and with the code. These tests need no browser.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { en } from "../../internal/api/web/demo/phrases-en.js";
import { ja } from "../../internal/api/web/demo/phrases-ja.js";
import { ko } from "../../internal/api/web/demo/phrases-ko.js";

const folder = new URL("../../internal/api/web/demo/", import.meta.url);
const names = (phrases) => Object.keys(phrases).sort();

test("the code names every English phrase, and no other", () => {
  const source = readdirSync(folder).map((file) => readFileSync(new URL(file, folder), "utf8")).join("\n");
  const uses = /(?:\b(?:say|words)\.|phrasesOf\(.*\)\.|phrase: "|data-(?:text|label)=")(\w+)/g;
  const used = new Set([...source.matchAll(uses)].map(([, name]) => name).filter((name) => !["js", "map", "filter"].includes(name)));
  assert.deepEqual([...used].sort(), names(en));
});

for (const [language, phrases, script] of [
  ["Korean", ko, /\p{Script=Hangul}/u],
  ["Japanese", ja, /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u],
]) {
  test(`${language} has every phrase, in its own script and with the same values in it`, () => {
    assert.deepEqual(names(phrases), names(en));
    for (const [name, phrase] of Object.entries(phrases)) {
      assert.equal(typeof phrase, typeof en[name], name);
      const values = typeof phrase === "function" ? [111, 222].slice(0, en[name].length) : [];
      const text = String(values.length > 0 ? phrase(...values) : phrase);
      for (const value of values) assert.ok(text.includes(value), `${name} leaves a value out: ${text}`);
      if (!["from", "doTo"].includes(name)) assert.match(text, script, name); // those two only arrange their values
    }
  });
}
