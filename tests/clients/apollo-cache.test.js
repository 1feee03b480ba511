import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import { gql } from "@apollo/client";
import { buildClientSchema, getIntrospectionQuery, getNamedType } from "graphql";
import { importSetup, section, tokenOf } from "./manual.js";
import { creator, creatorId, fan, publish, request, url } from "./server.js";

const { createClient } = await importSetup("Apollo Client 4");
const schema = buildClientSchema(await request({}, getIntrospectionQuery()));

// The first request starts the snapshot, and may be answered before it is stored.
async function recommendedCharacter() {
  const { homeRecommendations } = await request(fan, "{ homeRecommendations { aiCharacters { creator { id } } } }");
  return homeRecommendations.aiCharacters[0] ?? setTimeout(100).then(recommendedCharacter);
}
const characterMemberId = (await recommendedCharacter()).creator.id;
await publish("news");

const viewerLists = Object.values(schema.getType("Viewer").getFields())
  .filter(({ type }) => getNamedType(type).name.endsWith("Connection"))
  .map(({ name }) => name);

// Each is a path to one object, and selections of it that have no field in common but an id.
const sharedObjects = [
  ["followingTab", "onAirLives { id }", "recentNews { id }", "recentChats { id }", "monthlySchedules { id }"],
  ["followingTab", "unreadNewsCount", "unreadNewsCount(filter: { favoritesOnly: true })", "news { nodes { id } }"],
  ["followingTab.newsGroups", "nodes { id count }", "edges { node { id items { id } } }", "pageInfo { endCursor }"],
  ["homeRecommendations", "aiCharacters(first: 1) { id }", "aiCharacters(first: 2) { id }"],
  ["viewer", "unreadNewsCount", "id nickname", "calendarUrl"],
  ["server(id:1)", "name", "channels { id }"],
  ["server(id:1).lastChannel.messages", "nodes { id }", "pageInfo { endCursor }"],
  ...viewerLists.map((list) => [`viewer.${list}`, "nodes { id }", "edges { cursor }", "pageInfo { endCursor }", "pageInfo { hasNextPage }"]),
];

const select = (inner, field) => `${field} { ${["server(id:1)", "lastChannel"].includes(field) ? "id" : ""} ${inner} }`;

for (const [path, ...selections] of sharedObjects) {
  test(`queries for different fields of ${path} all stay cached`, async () => {
    const apollo = createClient(url, tokenOf(fan));
    const queries = selections.map((selection) => gql(`{ ${path.split(".").reduceRight(select, selection)} }`));
    const answers = [];
    for (const query of queries) {
      const { data, error } = await apollo.query({ query });
      assert.equal(error, undefined);
      answers.push(data);
    }
    assert.deepEqual(queries.map((query) => apollo.readQuery({ query })), answers);
  });
}

const creatorFields = "id isFollowed isMuted isFavorite";
const roots = {
  followingTab: gql(`{ followingTab {
    followingCreators { ${creatorFields} } onAirLives { id title } monthlySchedules { id title isOnAir } recentNews { id body isUnread }
    unreadNewsCount newsGroups { nodes { id count unreadCount items { id } } }
  } }`),
  viewer: gql(`{ viewer {
    id adultContentVisible unreadNewsCount calendarUrl mutedWords ${viewerLists.map((list) => `${list} { nodes { id } }`).join(" ")}
    posts { nodes { text } } audios { nodes { title } } liveRooms { nodes { title isOnAir } }
  } }`),
  homeRecommendations: gql(`{ homeRecommendations { aiCharacters { id creator { ${creatorFields} } } } }`),
  creator: gql(`{ creator(id: ${creatorId}) { id posts { nodes { id text } } audios { nodes { id title } } liveRooms { nodes { id } } } }`),
  server: gql("{ server(id: 1) { id lastChannel { id } } }"),
};

// The manual's table, as the root fields to refetch by mutation.
const names = (cell) => [...cell.matchAll(/`(\w+)`/g)].map(([, name]) => name);
const refetchAfter = new Map(
  [...section("What to refetch").matchAll(/^\|(.*)\|(.*)\|$/gm)].flatMap(([, after, refetch]) =>
    names(after).map((mutation) => [mutation, names(refetch)]),
  ),
);

/** Returns a function that mutates, refetches what the manual says, and requires the whole cache to be current. */
async function cachedMember(headers, tried) {
  const apollo = createClient(url, tokenOf(headers));
  for (const query of Object.values(roots)) await apollo.query({ query });

  return async (mutation, args, payload) => {
    tried.add(mutation);
    const { data } = await apollo.mutate({ mutation: gql(`mutation { ${mutation}${args} { ${payload} userErrors { message } } }`) });
    assert.deepEqual(data[mutation].userErrors, [], mutation);
    for (const root of refetchAfter.get(mutation)) await apollo.query({ query: roots[root], fetchPolicy: "network-only" });

    for (const [root, query] of Object.entries(roots)) {
      const current = await apollo.query({ query, fetchPolicy: "no-cache" });
      assert.equal(current.error, undefined);
      assert.deepEqual(apollo.readQuery({ query }), current.data, `${root} is stale after ${mutation}`);
    }
    return data[mutation];
  };
}

test("refetching what the manual says after each mutation leaves nothing stale", async () => {
  const tried = new Set();
  const asCreator = await cachedMember(creator, tried);
  const { post } = await asCreator("postCreate", '(input: { text: "first" })', "post { id }");
  await asCreator("postUpdate", `(id: ${post.id}, input: { text: "second" })`, "post { id text }");
  await asCreator("postDelete", `(id: ${post.id})`, "post { id }");
  const { audio } = await asCreator("audioUpload", '(input: { title: "first" })', "audio { id }");
  await asCreator("audioUpdate", `(id: ${audio.id}, input: { title: "second" })`, "audio { id title }");
  await asCreator("audioDelete", `(id: ${audio.id})`, "audio { id }");
  const { live } = await asCreator("liveSchedule", '(input: { title: "live" })', "live { id }");
  await asCreator("liveUpdate", `(id: ${live.id}, input: { title: "later" })`, "live { id title }");
  await asCreator("liveStart", `(id: ${live.id})`, "live { id isOnAir }");
  await asCreator("liveEnd", `(id: ${live.id})`, "live { id }");

  const asFan = await cachedMember(fan, tried);
  const { followingTab } = await request(fan, "{ followingTab { recentNews { id } } }");
  for (const mutation of ["newsHide", "newsUnhide"]) await asFan(mutation, `(newsId: "${followingTab.recentNews[0].id}")`, "");
  for (const words of ['["news"]', "[]"]) await asFan("mutedWordsUpdate", `(words: ${words})`, "");
  await asFan("creatorFavoriteUpdate", `(creatorId: ${creatorId}, isFavorite: true)`, `creator { ${creatorFields} }`);
  await asFan("newsMarkSeen", `(newsId: "${followingTab.recentNews[0].id}")`, "");
  await asFan("contentPreferenceUpdate", "(adultContentVisible: true)", "");
  await asFan("creatorNotificationsUpdate", `(creatorId: ${creatorId}, level: LIVES)`, "creator { id notificationLevel }");
  await asFan("calendarUrlReset", "", "viewer { calendarUrl }");
  await asFan("channelVisit", "(channelId: 2)", "server { id lastChannel { id } }");
  for (const id of [creatorId, characterMemberId]) {
    for (const mutation of ["memberBlock", "memberUnblock"]) await asFan(mutation, `(memberId: ${id})`, "");
    for (const mutation of ["creatorFollow", "creatorMute", "creatorUnmute", "creatorUnfollow"]) {
      await asFan(mutation, `(creatorId: ${id})`, `creator { ${creatorFields} }`);
    }
  }
  assert.deepEqual(tried, new Set(refetchAfter.keys()));
});

test("the manual says what to refetch after every mutation that an app may run", () => {
  const forServices = `memberUpsert memberErase postAccessUpdate postAnnounce audioAnnounce photoAnnounce photoDelete photoRestore
    postRestore audioRestore creatorRankingPublish contentRankingPublish`.split(/\s+/);
  assert.deepEqual(new Set([...refetchAfter.keys(), ...forServices]), new Set(Object.keys(schema.getMutationType().getFields())));
});
