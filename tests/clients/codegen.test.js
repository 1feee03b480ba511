import assert from "node:assert/strict";
import test from "node:test";
import { generate } from "@graphql-codegen/cli";
import { buildClientSchema, getIntrospectionQuery, validateSchema } from "graphql";
import { request, url } from "./server.js";

test("GraphQL Code Generator makes types from the running server", async () => {
  const [{ content }] = await generate(
    {
      schema: url,
      documents: ["query Tab { followingTab { recentNews { id visibleFrom } } }"],
      generates: { "types.ts": { plugins: ["typescript", "typescript-operations"], config: { scalars: { DateTime: "string" } } } },
      silent: true,
    },
    false,
  );
  assert.match(content, /export type FollowingTab = \{/);
  assert.match(content, /export type TabQuery = .*recentNews\??: Array<\{.*visibleFrom: string/);
});

test("the fullest introspection query, which GraphiQL's is part of, gives a valid schema", async () => {
  const everything = { specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true, oneOf: true };
  const schema = buildClientSchema(await request({}, getIntrospectionQuery(everything)));
  assert.deepEqual(validateSchema(schema), []);
  assert.ok(schema.getSubscriptionType().getFields().followingTabChanged);
});
