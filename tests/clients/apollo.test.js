import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import test from "node:test";
import { ApolloClient, CombinedGraphQLErrors, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { Defer20220824Handler } from "@apollo/client/incremental";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { lastValueFrom, takeWhile, toArray } from "rxjs";
import { creator, creatorId, fan, publish, recordingFetch, url } from "./server.js";

const httpLink = (headers, fetch) => new HttpLink({ uri: url, headers, fetch });
const client = (link, options) => new ApolloClient({ link, cache: new InMemoryCache(), ...options });

const tab = gql`
  query Tab {
    followingTab {
      isLoginRequired
      followingCreators { id nickname }
      recentNews { id body creator { id } }
    }
  }
`;

const deferredTab = gql`
  query DeferredTab {
    followingTab {
      followingCreators { id }
      ... @defer { recentNews { id body } }
      ... @defer { onAirLives { id } }
    }
  }
`;

test("Apollo Client runs a mutation and reads the tab on its default settings", async () => {
  const { data: created } = await client(httpLink(creator)).mutate({
    mutation: gql`mutation ($input: PostInput!) { postCreate(input: $input) { post { id } userErrors { code } } }`,
    variables: { input: { text: "아폴로에서 안녕" } },
  });
  assert.deepEqual(created.postCreate.userErrors, []);

  const { data } = await client(httpLink(fan)).query({ query: tab });
  assert.equal(data.followingTab.followingCreators[0].id, creatorId);
  assert.equal(data.followingTab.recentNews[0].id, `COMMUNITY_POST:${created.postCreate.post.id}`);
  assert.equal(data.followingTab.recentNews[0].body, "아폴로에서 안녕");
});

test("Apollo Client reads the code of a refused query", async () => {
  await assert.rejects(
    client(httpLink(fan)).query({ query: gql`{ noSuchField }` }),
    (error) => CombinedGraphQLErrors.is(error) && error.errors[0].extensions.code === "GRAPHQL_VALIDATION_FAILED",
  );
});

test("a persisted query sends its text once, and then only its hash by GET", async () => {
  const { fetch, exchanges } = recordingFetch();
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const apollo = client(new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(httpLink(fan, fetch)));

  for (let round = 0; round < 2; round++) {
    const { data } = await apollo.query({ query: tab, fetchPolicy: "network-only" });
    assert.equal(data.followingTab.followingCreators[0].id, creatorId);
  }
  const sent = exchanges.map(({ method, url, body = "" }) => [method, (url + body).includes("followingTab")]);
  assert.deepEqual(sent, [["GET", false], ["POST", true], ["GET", false]]);
});

test("deferred sections stream to Apollo Client, and are absent until they arrive", async () => {
  await publish("later");
  const { fetch, exchanges } = recordingFetch();
  const apollo = client(httpLink(fan, fetch), { incrementalHandler: new Defer20220824Handler() });

  const results = await lastValueFrom(
    apollo.watchQuery({ query: deferredTab }).pipe(takeWhile(({ loading }) => loading, true), toArray()),
  );
  const first = results.find(({ data }) => data);
  assert.equal(first.dataState, "streaming");
  assert.deepEqual(Object.keys(first.data.followingTab).sort(), ["__typename", "followingCreators"]);
  const last = results.at(-1);
  assert.equal(last.dataState, "complete");
  assert.equal(last.data.followingTab.recentNews[0].body, "later");
  assert.deepEqual(last.data.followingTab.onAirLives, []);
  assert.match(exchanges[0].contentType, /^multipart\/mixed/);
});
