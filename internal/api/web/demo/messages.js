// Draws a text channel.
import { ago } from "./ago.js";
import { h, picture } from "./dom.js";
import { say } from "./phrases.js";

export const messageFields = `{
  id content createdAt commentCount
  author { nickname profileImageUrl }
  files { url }
  emojis { typeId }
}`;

const glyphs = { 1: "👍", 2: "💜", 3: "😂", 4: "🎧" };

/** Makes a channel's list, newest at the bottom, with a button that calls onEarlier while there is more. */
export function messageList(channelId, { nodes, hasMore }, onEarlier) {
  return h(
    "ol.messages",
    { tabindex: 0, "aria-label": say.messages, "data-key": channelId },
    nodes.map(messageItem),
    hasMore && h("li", {}, h("button.button.more", { onclick: onEarlier }, say.earlierMessages)),
  );
}

function messageItem({ id, content, createdAt, commentCount, author, files, emojis }) {
  const reactions = Map.groupBy(emojis, ({ typeId }) => glyphs[typeId] ?? "⭐");
  return h(
    "li.message",
    { "data-key": id },
    picture("avatar", author.profileImageUrl),
    h(
      "div.lines",
      {},
      h("div.byline", {}, h("b.clip", {}, author.nickname), h("small", {}, ago(createdAt))),
      h("p.body", {}, content),
      files.map(({ url }) => picture("photo", url)),
      h(
        "div.reactions",
        {},
        [...reactions].map(([glyph, group]) => h("span", {}, `${glyph} ${group.length}`)),
        commentCount > 0 && h("span", {}, say.commentCount(commentCount)),
      ),
    ),
  );
}
