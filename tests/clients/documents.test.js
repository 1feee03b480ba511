// Each tool writes its manifest, the real command publishes it, and the tool's client uses it on a server that runs nothing else.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test, { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { generatePersistedQueryIdsFromManifest } from "@apollo/persisted-query-lists";
import { generate } from "@graphql-codegen/cli";
import { addTypenameSelectionDocumentTransform } from "@graphql-codegen/client-preset";
import { createClient } from "graphql-ws";
import compiler from "relay-compiler";
import Relay from "relay-runtime";
import { firstValueFrom, lastValueFrom, toArray } from "rxjs";
import WebSocket from "ws";
import { importSetup, tokenOf } from "./manual.js";
import { creator, fan, recordingFetch, url } from "./server.js";

const homefeed = (...args) => execFileSync(process.env.HOMEFEED_BINARY, args, { encoding: "utf8" });
const publish = (file, client, version = "1.0") => homefeed("documents", "publish", file, "--client", client, "--version", version);

const apps = mkdtempSync(join(tmpdir(), "apps-"));
after(() => rmSync(apps, { recursive: true }));
const schema = homefeed("schema");

/** Writes an app's files beside the schema, and returns its folder. */
function writeApp(name, files) {
  const app = join(apps, name);
  mkdirSync(join(app, "src"), { recursive: true });
  for (const [file, text] of Object.entries({ "schema.graphql": schema, "package.json": "{}", ...files })) writeFileSync(join(app, file), text);
  return app;
}

function openSocket(t) {
  const socket = createClient({ url: url.replace(/^http/, "ws"), webSocketImpl: WebSocket, connectionParams: fan });
  t.after(() => socket.dispose());
  return socket;
}

const connect = (...links) =>
  new ApolloClient({ cache: new InMemoryCache(), link: ApolloLink.from(links), clientAwareness: { name: "apollo", version: "1.0" } });

const operations = (prefix) => [
  `query ${prefix}TabQuery { followingTab { followingCreators { nickname } } }`,
  `subscription ${prefix}TabSubscription { followingTabChanged { tab { followingCreators { nickname } } } }`,
];
const nicknames = (tab) => tab.followingCreators.map(({ nickname }) => nickname);

/** Fails unless there was one request, and it held no text. */
function assertOnlyIdsSent({ exchanges }) {
  assert.deepEqual(exchanges.map(({ body }) => JSON.parse(body).query), [undefined]);
}

/** Runs Apollo's generator on its default settings, and returns the manifest's path. */
function generateManifest(app) {
  execFileSync(fileURLToPath(new URL("node_modules/.bin/generate-persisted-query-manifest", import.meta.url)), { cwd: app });
  return join(app, "persisted-query-manifest.json");
}

test("the manual's Apollo set-up runs what is published, names its version, and gives up on the rest", async () => {
  const fields = "recentNews { ...Row creator { ...Avatar } }";
  const texts = {
    query: `query Frag { followingTab { ${fields} } }`,
    subscription: `subscription FragSub { followingTabChanged { tab { ${fields} } } }`,
  };
  // The manifest sorts these fragments, and the client does not.
  const fragments = "fragment Row on News { id title } fragment Avatar on Creator { id nickname }";
  const [query, subscription] = Object.values(texts).map((text) => gql(`${text} ${fragments}`));
  const mutation = 'mutation Post { postCreate(input: { text: "news" }) { post { id } } }';
  const manifest = generateManifest(writeApp("manual", {
    "src/query.graphql": texts.query, "src/subscription.graphql": texts.subscription, "src/fragments.graphql": fragments, "src/mutation.graphql": mutation,
  }));
  for (const version of ["1.0", "2.0"]) publish(manifest, "web", version);
  const setUp = await importSetup("Apollo Client 4");
  const headers = { "apollographql-client-name": "web", "apollographql-client-version": "2.0" };
  await setUp.createClient(url, tokenOf(creator)).mutate({ mutation: gql(mutation) });

  for (const multipart of [false, true]) {
    const apollo = setUp.createClient(url, tokenOf(fan), { headers, multipart });
    assert.equal((await apollo.query({ query })).data.followingTab.recentNews[0].creator.nickname, "creator");
    const event = await firstValueFrom(apollo.subscribe({ query: subscription }));
    assert.equal(event.data.followingTabChanged.tab.recentNews[0].creator.nickname, "creator");

    const forgotten = apollo.subscribe({ query: gql`subscription Forgotten { followingTabChanged { sections } }`, errorPolicy: "all" });
    const results = await lastValueFrom(forgotten.pipe(toArray()));
    assert.deepEqual(results.map(({ error }) => error.errors[0].extensions.code), ["QUERY_NOT_IN_SAFELIST"]);
  }

  // A request that named no version would count for both.
  let uses;
  while (/^web +2\.0 +FragSub +never/m.test((uses = homefeed("documents", "using", "Subscription.followingTabChanged")))) await setTimeout(200);
  assert.match(uses, /^web +1\.0 +FragSub +never/m);
});

test("Apollo Client sends the ids of its generator's manifest", async (t) => {
  // The manifest sorts these fragments, and the client does not.
  const query = `query apolloTabQuery { followingTab { ...Tab } }
    fragment Tab on FollowingTab { followingCreators { ...Name } } fragment Name on Creator { nickname }`;
  const [, subscription] = operations("apollo");
  const manifest = generateManifest(writeApp("apollo", { "src/query.graphql": query, "src/subscription.graphql": subscription }));
  const http = recordingFetch();
  const ids = new PersistedQueryLink(generatePersistedQueryIdsFromManifest({ loadManifest: () => JSON.parse(readFileSync(manifest, "utf8")) }));
  const ask = async (...links) => nicknames((await connect(...links).query({ query: gql(query) })).data.followingTab);

  await assert.rejects(ask(ids, new HttpLink({ uri: url, headers: fan })), /no document is published with the id/);
  await assert.rejects(ask(new HttpLink({ uri: url, headers: fan })), /runs only published operations/);
  publish(manifest, "apollo");

  assert.deepEqual(await ask(ids, new HttpLink({ uri: url, headers: fan, fetch: http.fetch })), ["creator"]);
  assertOnlyIdsSent(http);
  assert.equal(http.exchanges[0].headers["apollographql-client-version"], "1.0");
  assert.deepEqual(await ask(new HttpLink({ uri: url, headers: fan })), ["creator"], "an app that still sends texts");
  for (const transport of [new GraphQLWsLink(openSocket(t)), new HttpLink({ uri: url, headers: fan })]) {
    const { data } = await firstValueFrom(connect(ids, transport).subscribe({ query: gql(subscription) }));
    assert.deepEqual(nicknames(data.followingTabChanged.tab), ["creator"]);
  }
});

test("the manual's Relay set-up sends the ids that its compiler has persisted", async (t) => {
  const app = writeApp("relay", {
    "app.js": operations("app").map((text) => `graphql\`${text}\`;\n`).join(""),
    "persisted.json": "{}",
    "relay.config.json": JSON.stringify({
      src: ".", schema: "schema.graphql", language: "javascript", eagerEsModules: false, persistConfig: { file: "persisted.json" },
    }),
  });
  execFileSync(compiler, ["--noWatchman"], { cwd: app });
  publish(join(app, "persisted.json"), "relay");
  const compiled = (name) => createRequire(import.meta.url)(join(app, "__generated__", `${name}.graphql.js`));
  assert.equal(compiled("appTabQuery").params.text, null);

  const { createEnvironment } = await importSetup("Relay");
  const http = t.mock.method(globalThis, "fetch");
  const environment = createEnvironment(url, tokenOf(fan), { headers: { "apollographql-client-name": "relay" } });

  assert.deepEqual(nicknames((await Relay.fetchQuery(environment, compiled("appTabQuery"), {}).toPromise()).followingTab), ["creator"]);
  assert.equal(http.mock.calls[0].arguments[1].headers["apollographql-client-name"], "relay");
  const event = await new Promise((onNext, onError) => {
    t.after(Relay.requestSubscription(environment, { subscription: compiled("appTabSubscription"), variables: {}, onNext, onError }).dispose);
  });
  assert.deepEqual(nicknames(event.followingTabChanged.tab), ["creator"]);
});

test("Apollo Client sends the ids of Code Generator's client preset, with and without sha256:", async (t) => {
  const app = writeApp("codegen", {});
  const output = {
    preset: "client",
    presetConfig: { persistedDocuments: { hashAlgorithm: "sha256" } },
    documentTransforms: [addTypenameSelectionDocumentTransform],
  };
  await generate({ schema, documents: operations("Codegen"), generates: { [`${app}/`]: output }, silent: true });
  publish(join(app, "persisted-documents.json"), "codegen");
  // Node.js 20 cannot import TypeScript, but each generated document is a JSON literal.
  const constants = readFileSync(join(app, "graphql.ts"), "utf8").matchAll(/^export const (\w+) = (\{.*\}) as unknown/gm);
  const generated = Object.fromEntries([...constants].map(([, name, literal]) => [name, JSON.parse(literal)]));

  for (const prefix of ["", "sha256:"]) {
    const [ids, http] = [new PersistedQueryLink({ generateHash: ({ __meta__ }) => prefix + __meta__.hash }), recordingFetch()];
    const answer = await connect(ids, new HttpLink({ uri: url, headers: fan, fetch: http.fetch })).query({ query: generated.CodegenTabQueryDocument });
    assert.deepEqual(nicknames(answer.data.followingTab), ["creator"]);
    assertOnlyIdsSent(http);
    const event = await firstValueFrom(connect(ids, new GraphQLWsLink(openSocket(t))).subscribe({ query: generated.CodegenTabSubscriptionDocument }));
    assert.deepEqual(nicknames(event.data.followingTabChanged.tab), ["creator"]);
  }
});
