import assert from "node:assert/strict";
import test from "node:test";
import { cacheExchange, Client, fetchExchange } from "@urql/core";
import { creator, creatorId, fan, publish, recordingFetch, url } from "./server.js";

const client = (headers, fetch) => new Client({ url, exchanges: [cacheExchange, fetchExchange], fetchOptions: { headers }, fetch });

test("urql runs a mutation and reads the tab as plain JSON on its default settings", async () => {
  const created = await client(creator).mutation(
    "mutation ($input: PostInput!) { postCreate(input: $input) { userErrors { code } } }",
    { input: { text: "from urql" } },
  );
  assert.equal(created.error, undefined);
  assert.deepEqual(created.data.postCreate.userErrors, []);

  const { fetch, exchanges } = recordingFetch();
  const { data, error } = await client(fan, fetch).query("{ followingTab { followingCreators { id } recentNews { body } } }", {});
  assert.equal(error, undefined);
  assert.equal(data.followingTab.followingCreators[0].id, creatorId);
  assert.equal(data.followingTab.recentNews[0].body, "from urql");
  assert.match(exchanges[0].headers.accept, /text\/event-stream.*multipart\/mixed/);
  assert.match(exchanges[0].contentType, /^application\/graphql-response\+json/);
});

test("deferred sections stream to urql", async () => {
  await publish("later");
  const { fetch, exchanges } = recordingFetch();
  const results = [];
  // Stays subscribed, as a page does. Awaiting the query aborts its fetch, which Node may report as unhandled.
  await new Promise((done) => {
    client(fan, fetch)
      .query("{ followingTab { isLoginRequired ... @defer { recentNews { body } } } }", {})
      .subscribe((result) => {
        results.push(result.data.followingTab);
        if (!result.hasNext) done();
      });
  });
  assert.deepEqual([results[0].isLoginRequired, results[0].recentNews], [false, undefined]);
  assert.equal(results.at(-1).recentNews[0].body, "later");
  assert.match(exchanges[0].contentType, /^multipart\/mixed/);
});
