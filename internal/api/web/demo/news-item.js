// Draws one item of the news.
import { ago } from "./ago.js";
import { h, icon, picture } from "./dom.js";
import { excerpt } from "./format.js";
import { newsTypes } from "./news-types.js";
import { opener } from "./pages.js";
import { lockedNote } from "./paid.js";
import { say } from "./phrases.js";
import { duration, likes } from "./public-data.js";

export const itemFields = "{ id type targetId title body thumbnailImageUrl visibleFrom isUnread isLocked publicData }";

/** Makes an item of a creator's, with a button that calls hide({id, name}). */
export function newsItem(item, creator, hide) {
  const { id, type, targetId, title, visibleFrom, isUnread } = item;
  const name = type === "COMMUNITY_POST" ? say.postBy(creator.nickname) : title;
  return h(
    "div.news",
    { "data-key": id },
    h("div.portrait", {}, picture("avatar", creator.profileImageUrl), opener(creator.nickname, "creator", creator.id)),
    h(
      "div.lines",
      {},
      h(
        "div.byline",
        {},
        h("b.clip", {}, creator.nickname),
        h("small", {}, `${newsTypes[type].label()} · `, ago(visibleFrom)),
        isUnread && h("span.dot", { role: "img", "aria-label": say.unread }),
      ),
      summary(item),
      likes(item),
    ),
    opener(name, newsTypes[type].page, targetId),
    h("button.icon-button.hide", { "aria-label": say.hide(name), title: say.hide(name), onclick: () => hide({ id, name }) }, icon("hide")),
  );
}

function summary({ type, title, body, thumbnailImageUrl, isLocked, publicData }) {
  if (isLocked) return lockedNote();
  if (type === "CREATOR_RANKING") return h("p.ranking", {}, h("b", {}, body), say.inCreatorChart);
  if (type !== "COMMUNITY_POST") {
    const lines = h("div.lines", {}, h("b.clip", {}, title), h("small.excerpt", {}, body));
    return h("div.audio", {}, picture("cover", thumbnailImageUrl), lines, duration({ publicData }));
  }
  const shown = excerpt(body);
  return [h("p.body", {}, shown), shown !== body && h("span.link", {}, say.readWholePost), picture("photo", thumbnailImageUrl)];
}
