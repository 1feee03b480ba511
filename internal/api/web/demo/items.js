// The pages of a whole post, audio, album and live.
import { ago } from "./ago.js";
import { h, icon, picture, placeholder } from "./dom.js";
import { dayAndTime } from "./format.js";
import { backOffice, takeDownButton } from "./office.js";
import { opener } from "./pages.js";
import { paywall, refundButton } from "./paid.js";
import { liveTitle, say } from "./phrases.js";
import { findRelease } from "./schedule.js";

export const postPage = itemPage({
  title: () => say.post,
  query: lookUp("Post", "post", "text imageUrl price isLocked createdAt"),
  missing: () => placeholder(say.noSuchPost),
  parts: (post, client) => [
    byline(post.creator, ago(post.createdAt)),
    post.isLocked ? paywall(client, post) : [h("p.body", {}, post.text), picture("photo", post.imageUrl)],
    backOffice(post.price > 0 && !post.isLocked && refundButton(client, post), takeDownButton("post", post.id)),
  ],
});

export const audioPage = itemPage({
  title: () => say.audio,
  query: lookUp("Audio", "audio", "title detail coverImageUrl releaseAt createdAt"),
  readInstead: findRelease,
  missing: (release) => (release ? upcoming(release) : placeholder(say.noSuchAudio)),
  parts: (audio) => [
    byline(audio.creator, ago(audio.releaseAt ?? audio.createdAt)),
    picture("photo", audio.coverImageUrl),
    h("h3", {}, audio.title),
    h("p.body", {}, audio.detail),
    h("p.hint", {}, say.noMedia),
    backOffice(takeDownButton("audio", audio.id)),
  ],
});

export const photoPage = itemPage({
  title: () => say.album,
  query: lookUp("Album", "photo", "title detail coverImageUrl releaseAt createdAt"),
  missing: () => placeholder(say.noSuchAlbum),
  parts: (album) => [
    byline(album.creator, ago(album.releaseAt ?? album.createdAt)),
    picture("photo", album.coverImageUrl),
    h("h3", {}, album.title),
    h("p.body", {}, album.detail),
    backOffice(takeDownButton("photo", album.id)),
  ],
});

export const livePage = itemPage({
  title: () => say.live,
  query: lookUp("Live", "liveRoom", "title beginAt isOnAir"),
  missing: () => placeholder(say.noSuchLive),
  parts: (live) => [
    byline(live.creator, live.isOnAir ? say.began(ago(live.beginAt)) : say.begins(dayAndTime(live.beginAt))),
    picture("photo", `/pictures/backdrop/${live.creator.id}.png`),
    h("h3", {}, liveTitle(live.title, live.creator.nickname)),
    h("p.hint", {}, say.noMedia),
    backOffice(takeDownButton("live", live.id)),
  ],
});

function lookUp(name, field, fields) {
  return `query ${name}($id: ID!) { item: ${field}(id: $id) { id ${fields} creator { id nickname profileImageUrl } } }`;
}

/**
 * Makes the kind of page that looks an item up, and shows parts(item, client). The server gives null for an item that is gone,
 * hidden or not released, and does not say which. Then the page shows missing(), with what readInstead(client, id) has found.
 */
function itemPage({ title, query, parts, missing, readInstead }) {
  const create = (client, id) => ({
    async load() {
      const { item } = await client.query(query, { id });
      return { item, instead: item ? null : await readInstead?.(client, id) };
    },
    content: ({ item, instead }) => (item ? h("article", {}, ...parts(item, client)) : missing(instead)),
  });
  return { title, create };
}

const upcoming = ({ title, scheduledAt, creator }) =>
  h("article", {}, byline(creator, say.comesOut(dayAndTime(scheduledAt))), h("h3", {}, title), h("p.paywall", {}, icon("clock"), say.notReleased));

const byline = ({ id, nickname, profileImageUrl }, when) =>
  h(
    "header.row",
    {},
    picture("avatar", profileImageUrl),
    h("div.lines", {}, h("b.clip", {}, nickname), h("small", {}, when)),
    opener(nickname, "creator", id),
  );
