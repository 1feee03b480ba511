import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import compiler from "relay-compiler";
import { printedSchema } from "./server.js";

/** Compiles documents as an app would, since Relay runs nothing else. Returns a function that gives one by its name. */
export async function compile(documents) {
  const app = mkdtempSync(join(tmpdir(), "relay-app-"));
  after(() => rmSync(app, { recursive: true }));
  writeFileSync(join(app, "schema.graphql"), await printedSchema());
  writeFileSync(join(app, "app.js"), documents.map((text) => `graphql\`${text}\`;\n`).join(""));
  writeFileSync(join(app, "relay.config.json"), JSON.stringify({ src: ".", schema: "schema.graphql", language: "javascript", eagerEsModules: false }));
  execFileSync(compiler, ["--noWatchman"], { cwd: app });
  return (name) => createRequire(import.meta.url)(join(app, "__generated__", `${name}.graphql.js`));
}
