import assert from "node:assert/strict";
import test from "node:test";
import { gql } from "@apollo/client";
import { buildSchema, getNamedType, isObjectType } from "graphql";
import { filter, firstValueFrom } from "rxjs";
import { importSetup, tokenOf } from "./manual.js";
import { asService, creator, fan, printedSchema, publish, request, sql, url } from "./server.js";

const { createClient } = await importSetup("Apollo Client 4");
const schema = buildSchema(await printedSchema());

// Three items or more in every list.
await sql(`
  insert into member (id, nickname, role) select n, 'creator ' || n, 'CREATOR' from generate_series(11, 19) n;
  insert into creator_following (member_id, creator_id, created_at) select 2, n, '2026-01-01Z' from generate_series(11, 16) n;
  insert into block_member (member_id, blocked_member_id) select 2, n from generate_series(17, 19) n;
  insert into creator_community (id, member_id, content, created_at) select n, n, 'post', '2026-06-14Z' from generate_series(11, 13) n;
  insert into server (id, manager_id, name) values (2, 1, 'second'), (3, 1, 'third');
  insert into server_member (server_id, member_id) values (2, 2), (3, 2);
  insert into server_message (channel_id, member_id, content) select 1, 1, 'message' from generate_series(1, 3);
  insert into chat_room (id, chat_type) select n, 'DM' from generate_series(11, 13) n;
  insert into chat_participant (id, chat_room_id, participant_type, member_id)
    select 100 * n + m, n, 'USER', m from generate_series(11, 13) n, unnest(array[2, n]) m;
  insert into chat_message (chat_room_id, participant_id, message) select n, 100 * n + 2, 'hello' from generate_series(11, 13) n`);
for (const id of [11, 12, 13]) {
  await asService(`postAnnounce(id: ${id})`);
  await publish(`post ${id}`);
  await request(fan, `mutation { creatorFavoriteUpdate(creatorId: ${id}, isFavorite: true) { __typename } creatorMute(creatorId: ${id + 3}) { __typename } }`);
  await request(creator, `mutation { audioUpload(input: { title: "audio" }) { __typename } liveSchedule(input: { title: "live", beginAt: "2026-06-${id + 10}T00:00:00Z" }) { __typename } }`);
}

const owners = {
  Viewer: (list) => `viewer { ${list} }`,
  FollowingTab: (list) => `followingTab { ${list} }`,
  Creator: (list) => `creator(id: 1) { id ${list} }`,
  Channel: (list) => `server(id: 1) { id lastChannel { id ${list} } }`,
};
const pageInfo = "pageInfo { hasNextPage endCursor }";
const listIn = (data) => data.list ?? listIn(Object.values(data).find((value) => typeof value === "object"));
const idsOf = ({ nodes, edges }) => (nodes ?? edges.map(({ node }) => node)).map(({ id }) => id);

/** Opens a screen with one list, and returns what it shows and a way to load the next page. */
async function openList(t, apollo, owner, field, args, items = "nodes { id }") {
  const screen = apollo.watchQuery({ query: gql(`query ($after: String) { ${owners[owner](`list: ${field}(${args}, after: $after) { ${items} ${pageInfo} }`)} }`) });
  const open = screen.subscribe();
  t.after(() => open.unsubscribe());
  await firstValueFrom(screen.pipe(filter(({ loading }) => !loading)));
  const list = () => listIn(apollo.readQuery({ query: screen.query }));
  return { list, ids: () => idsOf(list()), refetch: () => screen.refetch(), more: () => screen.fetchMore({ variables: { after: list().pageInfo.endCursor } }) };
}

const allIds = async (member, owner, field, args = "") =>
  idsOf(listIn(await request(member, `{ ${owners[owner](`list: ${field}(first: 100, ${args}) { nodes { id } }`)} }`)));

for (const owner of Object.values(schema.getTypeMap()).filter(isObjectType)) {
  for (const { name, args } of Object.values(owner.getFields()).filter(({ type }) => getNamedType(type).name.endsWith("Connection"))) {
    test(`fetchMore makes ${owner}.${name} longer, and no argument but the cursor shares a list`, async (t) => {
      const member = owner.name === "Viewer" && ["posts", "audios", "liveRooms"].includes(name) ? creator : fan;
      const all = await allIds(member, owner, name);
      assert.ok(all.length >= 3);
      for (const items of ["nodes { id }", "edges { node { id } }"]) {
        const screen = await openList(t, createClient(url, tokenOf(member)), owner, name, "first: 1", items);
        await screen.more();
        await screen.more();
        assert.deepEqual([screen.ids(), screen.list().pageInfo.hasNextPage], [all.slice(0, 3), all.length > 3]);
      }

      const { policies } = createClient(url, tokenOf(member)).cache;
      const key = (given) => policies.getStoreFieldName({ typename: owner.name, fieldName: name, args: given });
      assert.deepEqual(args.filter((arg) => key({ [arg.name]: 1 }) === key({ [arg.name]: 2 })).map((arg) => arg.name), ["after"]);
    });
  }
}

test("lists with different filters are paged side by side", async (t) => {
  const apollo = createClient(url, tokenOf(fan));
  const lists = [
    ...["types: [COMMUNITY_POST]", "types: [AUDIO_CONTENT]", "creatorId: 1"].map((args) => ["Viewer", "news", args]),
    ...["news", "newsGroups"].flatMap((field) => ["favoritesOnly: true", "types: [COMMUNITY_POST]"].map((only) => ["FollowingTab", field, `filter: { ${only} }`])),
  ];
  const screens = await Promise.all(lists.map(([owner, field, args]) => openList(t, apollo, owner, field, `first: 1, ${args}`)));
  await Promise.all(screens.map(({ more }) => more()));
  for (const [i, list] of lists.entries()) assert.deepEqual(screens[i].ids(), (await allIds(fan, ...list)).slice(0, 2), list.join(" "));
});

test("a subscription's first page keeps the later pages, and never leaves a gap or a deleted item in its own", async (t) => {
  const apollo = createClient(url, tokenOf(fan));
  const screen = await openList(t, apollo, "FollowingTab", "news", "first: 2");
  const live = gql(`subscription { followingTabChanged { tab { news(first: 2) { nodes { id } ${pageInfo} } } } }`);
  const shows = async (count) => assert.deepEqual(screen.ids(), (await allIds(fan, "FollowingTab", "news")).slice(0, count));
  const showsAfterEvent = async (count) => {
    await firstValueFrom(apollo.subscribe({ query: live }));
    await shows(count);
  };

  await screen.more();
  await showsAfterEvent(4);
  const id = await publish("on top");
  await showsAfterEvent(5);
  await screen.more();
  await shows(7);

  await asService(`postDelete(id: ${id})`);
  await showsAfterEvent(2);
  await screen.more();
  for (const text of ["a", "whole", "page"]) await publish(text);
  await showsAfterEvent(2);

  await screen.more();
  await screen.refetch();
  await shows(2);
});
