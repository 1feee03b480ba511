import assert from "node:assert/strict";
import test from "node:test";
import Relay from "relay-runtime";
import { importSetup, tokenOf } from "./manual.js";
import { compile } from "./relay.js";
import { asService, creator, creatorId, fan, publish, request, url, whileSectionsFail } from "./server.js";

const { createEnvironment } = await importSetup("Relay");

const compiled = await compile([
  "query appStudioQuery { viewer { audios { nodes { id title } } liveRooms { nodes { id title } } } }",
  `query appSameIdsQuery {
    server(id: "1") { name channels { name } }
    followingTab { followingCreators { nickname } }
  }`,
  "query appLivesQuery { followingTab { onAirLives { title } } }",
  "query appNewsQuery { followingTab { recentNews { body } } }",
  "subscription appTabSubscription { followingTabChanged { tab { recentNews { body } } } }",
  "subscription appRefusedSubscription { followingTabChanged { tab { newsGroups(first: 100) { nodes { items(first: 100) { title body } } } } } }",
  "query appPostQuery($id: ID!) { post(id: $id) { isLocked text } }",
  "query appDeferredQuery { followingTab { isLoginRequired ...app_later @defer } }",
  "fragment app_later on FollowingTab { recentNews { body } }",
  `query appPagesQuery($after: String, $filter: NewsFilter) {
    followingTab {
      news(first: 1, after: $after, filter: $filter) @connection(key: "app_pages_news") { edges { node { body } } }
      newsGroups(first: 1, filter: $filter) { nodes { count } }
    }
  }`,
  `fragment app_news on Viewer
    @refetchable(queryName: "appOlderNewsQuery") @argumentDefinitions(first: { type: "Int", defaultValue: 1 }, after: { type: "String" }) {
    news(first: $first, after: $after) @connection(key: "app_news") { edges { node { body } } }
  }`,
]);

const fetchQuery = (environment, name, variables = {}) => Relay.fetchQuery(environment, compiled(name), variables).toPromise();
const operation = (name, variables = {}) => Relay.createOperationDescriptor(compiled(name), variables);
const cached = (environment, name, variables) => environment.lookup(operation(name, variables).fragment).data;

test("an audio and a live with the same id keep their own titles, which Relay's default mixes up", async () => {
  await request(creator, 'mutation { audioUpload(input: { title: "audio" }) { audio { id } } liveSchedule(input: { title: "live" }) { live { id } } }');
  const environment = createEnvironment(url, tokenOf(creator));
  const { audios, liveRooms } = (await fetchQuery(environment, "appStudioQuery")).viewer;
  assert.equal(audios.nodes[0].id, liveRooms.nodes[0].id);
  assert.deepEqual([audios.nodes[0].title, liveRooms.nodes[0].title], ["audio", "live"]);

  const onDefaults = new Relay.Environment({ network: environment.getNetwork() });
  assert.equal((await fetchQuery(onDefaults, "appStudioQuery")).viewer.audios.nodes[0].title, "live");
});

test("a server, a channel and a creator with the same id keep their own names", async () => {
  assert.equal(creatorId, "1");
  const { server, followingTab } = await fetchQuery(createEnvironment(url, tokenOf(fan)), "appSameIdsQuery");
  assert.deepEqual([server.name, server.channels[0].name, followingTab.followingCreators[0].nickname], ["server", "first", "creator"]);
});

test("the tab's sections stay cached side by side, and a subscription's event updates them", async () => {
  const environment = createEnvironment(url, tokenOf(fan));
  await fetchQuery(environment, "appLivesQuery");
  await fetchQuery(environment, "appNewsQuery");
  await publish("pushed");

  let subscription;
  await new Promise((onNext, onError) => {
    subscription = Relay.requestSubscription(environment, { subscription: compiled("appTabSubscription"), variables: {}, onNext, onError });
  });
  subscription.dispose();
  assert.equal(cached(environment, "appNewsQuery").followingTab.recentNews[0].body, "pushed");
  assert.deepEqual(cached(environment, "appLivesQuery").followingTab.onAirLives, []);
});

test("a refetchable connection of the viewer appends its next page", async () => {
  await publish("older");
  await publish("newer");
  const environment = createEnvironment(url, tokenOf(fan));
  const page = async (variables) => {
    const { viewer } = await fetchQuery(environment, "appOlderNewsQuery", variables);
    return environment.lookup(Relay.getSelector(compiled("app_news"), viewer)).data.news;
  };
  const { pageInfo } = await page({});
  const { edges } = await page({ after: pageInfo.endCursor });
  assert.deepEqual(edges.map(({ node }) => node.body), ["newer", "older"]);
});

test("the tab's news is paged apart for each filter, and a page that fails leaves the list as it is", async () => {
  for (const text of ["first", "second", "third"]) await publish(text);
  const environment = createEnvironment(url, tokenOf(fan));
  const [posts, audio] = ["COMMUNITY_POST", "AUDIO_CONTENT"].map((type) => ({ types: [type] }));
  const nextPage = async (filter) => {
    const after = cached(environment, "appPagesQuery", { filter }).followingTab?.news?.pageInfo.endCursor;
    await fetchQuery(environment, "appPagesQuery", { filter, after });
    return cached(environment, "appPagesQuery", { filter }).followingTab.news.edges.map(({ node }) => node.body);
  };
  assert.deepEqual(await nextPage(posts), ["third"]);
  assert.deepEqual(await nextPage(audio), [""]);
  assert.deepEqual(await nextPage(posts), ["third", "second"]);
  await whileSectionsFail(async () => assert.deepEqual(await nextPage(posts), ["third", "second"]));
  assert.deepEqual(await nextPage(posts), ["third", "second", "first"]);
});

test("a post that was bought shows its text when it is opened again", async () => {
  const id = await publish("paid", 5);
  const environment = createEnvironment(url, tokenOf(fan));
  // As useLazyLoadQuery does by default.
  const open = () => Relay.fetchQuery(environment, compiled("appPostQuery"), { id }, { fetchPolicy: "store-or-network" }).toPromise();
  environment.retain(operation("appPostQuery", { id }));
  assert.equal((await open()).post.isLocked, true);
  await asService(`postAccessUpdate(postId: ${id}, memberId: 2, isGranted: true)`);
  assert.deepEqual((await open()).post, { isLocked: false, text: "paid" });
});

test("a query with @defer compiles against the printed schema, and is answered whole", async () => {
  await publish("deferred");
  const environment = createEnvironment(url, tokenOf(fan));
  const { followingTab } = await fetchQuery(environment, "appDeferredQuery");
  assert.equal(environment.lookup(Relay.getSelector(compiled("app_later"), followingTab)).data.recentNews[0].body, "deferred");
});

test("a subscription that is refused for good ends with the reason", async () => {
  const environment = createEnvironment(url, tokenOf(fan));
  const error = await new Promise((onError) => Relay.requestSubscription(environment, { subscription: compiled("appRefusedSubscription"), variables: {}, onError }));
  assert.equal(error.source.errors[0].extensions.code, "LIMIT_EXCEEDED");
});
