// A creator's page: their lives, posts and audio, whether the member follows them or not.
import { ago } from "./ago.js";
import { readPages } from "./api.js";
import { bellChoice } from "./bell.js";
import { h, listOrReason, picture, placeholder } from "./dom.js";
import { dayAndTime } from "./format.js";
import { livesField, readLives } from "./live-order.js";
import { opener } from "./pages.js";
import { lockedNote } from "./paid.js";
import { liveTitle, say } from "./phrases.js";
import { followButton } from "./relations.js";
import { starButton } from "./star.js";

const pageSize = 3;
const lists = {
  liveRooms: { words: () => [say.lives, say.noLives, say.moreLives], row: liveRow },
  posts: { words: () => [say.posts, say.noPosts, say.morePosts], row: postRow },
  audios: { words: () => [say.audio, say.noAudio, say.moreAudio], row: audioRow },
};
const names = Object.keys(lists);

const listField = (name, fields) => `${name}(first: ${pageSize}, after: $after) { nodes { ${fields} } pageInfo { hasNextPage endCursor } }`;
const listFields = {
  liveRooms: livesField,
  posts: listField("posts", "id text imageUrl isLocked createdAt"),
  audios: listField("audios", "id title coverImageUrl releaseAt createdAt"),
};
const queryOf = (name, fields) => `query ${name}($id: ID!, $after: String) { creator(id: $id) { ${fields} } }`;
const creatorQuery = queryOf("Creator", `id nickname profileImageUrl isFollowed isFavorite isOnAir notificationLevel ${Object.values(listFields).join(" ")}`);

export const creatorPage = {
  title: () => say.creator,
  create(client, id, refresh) {
    const pages = Object.fromEntries(names.map((name) => [name, 1]));

    async function load() {
      const { creator } = await client.query(creatorQuery, { id });
      if (!creator) return null;
      const pagesOf = (name) => async (after) =>
        after ? (await client.query(queryOf("MoreOfCreator", listFields[name]), { id, after })).creator?.[name] : creator[name];
      const [lives, livesShown] = [await readLives(pagesOf("liveRooms")), pages.liveRooms * pageSize];
      return {
        ...creator,
        liveRooms: { nodes: lives.slice(0, livesShown), hasMore: lives.length > livesShown },
        posts: await readPages(pages.posts, pagesOf("posts")),
        audios: await readPages(pages.audios, pagesOf("audios")),
      };
    }

    function section(creator, name) {
      const [{ words, row }, { nodes, hasMore }] = [lists[name], creator[name]];
      const [heading, empty, more] = words();
      const onclick = () => {
        pages[name]++;
        refresh();
      };
      return h(
        "section",
        { "aria-label": heading },
        h("h3", {}, heading),
        listOrReason(nodes, empty, () => h("ul", {}, nodes.map((node) => h("li.row", { "data-key": node.id }, row(node, creator))))),
        hasMore && h("button.button.more", { onclick }, more),
      );
    }

    const content = (creator) => (creator ? [profile(client, creator), ...names.map((name) => section(creator, name))] : placeholder(say.noSuchCreator));
    return { load, content };
  },
};

const profile = (client, creator) =>
  h(
    "header.profile",
    { "data-on-air": creator.isOnAir },
    picture("avatar", creator.profileImageUrl),
    h("h3", {}, creator.nickname),
    starButton(client, creator),
    followButton(client, creator, creator.isFollowed, say),
    creator.isFollowed && bellChoice(client, creator),
  );

function liveRow(live, creator) {
  const title = liveTitle(live.title, creator.nickname);
  return [
    h("div.lines", {}, h("b.clip", {}, title), h("small", {}, dayAndTime(live.beginAt))),
    live.isOnAir && h("span.tag.hot", {}, say.onAir),
    opener(title, "live", live.id),
  ];
}

function postRow({ id, text, imageUrl, isLocked, createdAt }, creator) {
  return [
    h("div.lines", {}, isLocked ? lockedNote() : h("p.body.excerpt", {}, text), h("small", {}, ago(createdAt))),
    picture("cover", imageUrl),
    opener(say.postBy(creator.nickname), "post", id),
  ];
}

function audioRow({ id, title, coverImageUrl, releaseAt, createdAt }) {
  return [
    picture("cover", coverImageUrl),
    h("div.lines", {}, h("b.clip", {}, title), h("small", {}, ago(releaseAt ?? createdAt))),
    opener(title, "audio", id),
  ];
}
