// Reads the manual, so that the tests run the very set-ups that it shows.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import WebSocket from "ws";

globalThis.WebSocket ??= WebSocket; // the set-ups need one, and Node.js 20 has none

/** Returns the text between a heading and the next one. */
export function section(heading) {
  const page = readFileSync(new URL("../../docs/clients.md", import.meta.url), "utf8");
  const found = page.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`));
  assert.ok(found, `docs/clients.md has no heading "${heading}"`);
  return found;
}

/** Imports the first JavaScript block under a heading as a module. */
export async function importSetup(heading) {
  const [, code] = section(heading).match(/```js\n(.*?)```/s);
  // Under node_modules, the block's own imports resolve and git sees nothing.
  const folder = mkdtempSync(fileURLToPath(new URL("node_modules/.setup-", import.meta.url)));
  try {
    const file = join(folder, "setup.mjs");
    writeFileSync(file, code);
    return await import(pathToFileURL(file));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Makes a set-up's `freshToken` from a member's headers. */
export const tokenOf = (headers) => async () => headers.Authorization.replace("Bearer ", "");
