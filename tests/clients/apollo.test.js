import assert from "node:assert/strict";
import test from "node:test";
import { ApolloClient, CombinedGraphQLErrors, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { sha256 } from "crypto-hash";
import { filter, firstValueFrom, lastValueFrom, takeWhile, toArray } from "rxjs";
import { importSetup, tokenOf } from "./manual.js";
import { asService, creator, creatorId, fan, publish, url } from "./server.js";

const { createClient } = await importSetup("Apollo Client 4");
const documented = (member) => createClient(url, tokenOf(member));
const onDefaults = (headers) => new ApolloClient({ link: new HttpLink({ uri: url, headers }), cache: new InMemoryCache() });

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
  const { data: created } = await onDefaults(creator).mutate({
    mutation: gql`mutation ($input: PostInput!) { postCreate(input: $input) { post { id } userErrors { code } } }`,
    variables: { input: { text: "아폴로에서 안녕" } },
  });
  assert.deepEqual(created.postCreate.userErrors, []);

  const { data } = await onDefaults(fan).query({ query: tab });
  assert.equal(data.followingTab.followingCreators[0].id, creatorId);
  assert.equal(data.followingTab.recentNews[0].id, `COMMUNITY_POST:${created.postCreate.post.id}`);
  assert.equal(data.followingTab.recentNews[0].body, "아폴로에서 안녕");
});

test("Apollo Client reads the code of a refused query", async () => {
  await assert.rejects(
    onDefaults(fan).query({ query: gql`{ noSuchField }` }),
    (error) => CombinedGraphQLErrors.is(error) && error.errors[0].extensions.code === "GRAPHQL_VALIDATION_FAILED",
  );
});

test("an automatic persisted query sends its text once, and then only its hash by GET", async (t) => {
  const fetch = t.mock.method(globalThis, "fetch");
  const link = new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(new HttpLink({ uri: url, headers: fan }));
  const apollo = new ApolloClient({ link, cache: new InMemoryCache() });

  for (let round = 0; round < 2; round++) {
    const { data } = await apollo.query({ query: tab, fetchPolicy: "network-only" });
    assert.equal(data.followingTab.followingCreators[0].id, creatorId);
  }
  const sent = fetch.mock.calls.map(({ arguments: [url, { method, body = "" }] }) => [method, (url + body).includes("followingTab")]);
  assert.deepEqual(sent, [["GET", false], ["POST", true], ["GET", false]]);
});

test("deferred sections stream to Apollo Client, and are absent until they arrive", async (t) => {
  await publish("later");
  const fetch = t.mock.method(globalThis, "fetch");
  const apollo = documented(fan);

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
  assert.match((await fetch.mock.calls.at(-1).result).headers.get("Content-Type"), /^multipart\/mixed/);
});

test("a field that fails leaves the others in the answer", async () => {
  const { data, error } = await documented(fan).query({
    query: gql`{ followingTab { followingCreators { id } } viewer { news(after: "mangled") { nodes { id } } } }`,
  });
  assert.equal(error.errors[0].extensions.code, "BAD_USER_INPUT");
  assert.equal(data.followingTab.followingCreators[0].id, creatorId);
});

test("a subscription's event updates the cached tab", async () => {
  const apollo = documented(fan);
  await apollo.query({ query: tab });
  await publish("pushed");
  await firstValueFrom(
    apollo.subscribe({ query: gql`subscription { followingTabChanged { tab { recentNews { id body creator { id } } } } }` }),
  );
  assert.equal(apollo.readQuery({ query: tab }).followingTab.recentNews[0].body, "pushed");
});

test("a refused subscription reports why, over a socket and over HTTP", async () => {
  for (const multipart of [false, true]) {
    const { error } = await firstValueFrom(createClient(url, tokenOf(fan), { multipart }).subscribe({ query: gql`subscription { nothing }` }));
    assert.equal(error.errors[0].extensions.code, "GRAPHQL_VALIDATION_FAILED");
  }
});

test("a subscription reports a failure in the app's own code, and then recovers", async (t) => {
  t.mock.method(Math, "random", () => 0.002); // so that the set-up pauses for 10 ms before it subscribes again
  for (const multipart of [false, true]) {
    let calls = 0;
    const freshToken = async () => (calls++ ? tokenOf(fan)() : Promise.reject(new Error("no token yet")));
    const query = gql`subscription { followingTabChanged { sections } }`;
    const events = createClient(url, freshToken, { multipart }).subscribe({ query, errorPolicy: "all" });
    const [first] = await lastValueFrom(events.pipe(takeWhile(({ data }) => !data, true), toArray()));
    assert.match(first.error.message, /no token yet/);
  }
});

test("a post that was bought shows its text when it is opened again", async () => {
  const id = await publish("paid", 5);
  const query = gql(`{ post(id: ${id}) { id isLocked text } }`);
  const ways = [
    (apollo) => apollo.query({ query }),
    (apollo) => firstValueFrom(apollo.watchQuery({ query }).pipe(filter(({ loading }) => !loading))),
  ].map((open) => [open, documented(fan)]);
  for (const [open, apollo] of ways) assert.equal((await open(apollo)).data.post.isLocked, true);

  await asService(`postAccessUpdate(postId: ${id}, memberId: 2, isGranted: true)`);
  for (const [open, apollo] of ways) {
    await apollo.query({ query: gql`{ followingTab { recentNews { id target { ... on Post { id isLocked } } } } }` }); // unlocks it in the cache
    assert.deepEqual((await open(apollo)).data.post, { __typename: "Post", id, isLocked: false, text: "paid" });
  }
});
