// Draws the three strips at the top of the following tab.
import { ago } from "./ago.js";
import { byId, draw, h, icon, listOrReason, picture } from "./dom.js";
import { opener } from "./pages.js";
import { say } from "./phrases.js";

/** Draws the creators, the lives and the chats. */
export function drawStrips(tab) {
  const onAir = new Set(tab.onAirLives?.map((live) => live.creator.id));
  const section = (id, title, empty, list) =>
    draw(byId(id), title && h("h3", {}, title), listOrReason(tab[id], empty, list));
  const strip = (label, item) => (items) =>
    h("ul.strip", { tabindex: 0, "aria-label": label }, items.map(item));

  const creators = strip(say.creators, (creator) => creatorItem(creator, onAir.has(creator.id)));
  section("followingCreators", null, say.noCreators, creators);
  section("onAirLives", say.onAir, say.nobodyOnAir, strip(say.lives, liveItem));
  section("recentChats", say.recentChats, say.noChats, strip(say.chats, chatItem));
}

function creatorItem({ id, nickname, profileImageUrl, isMuted, isFavorite }, isOnAir) {
  return h(
    "li.creator",
    { "data-key": id, "data-on-air": isOnAir },
    picture("avatar", profileImageUrl),
    isFavorite && h("span.favorite", { role: "img", "aria-label": say.favorite }, icon("star")),
    isMuted && h("span.muted", { role: "img", "aria-label": say.muted }, icon("mute")),
    h("span.clip", {}, nickname),
    opener(nickname, "creator", id),
  );
}

function liveItem({ id, title, startedAt, creator }) {
  return h(
    "li.live",
    { "data-key": id },
    picture("backdrop", `/pictures/backdrop/${creator.id}.png`),
    h("span.tag.hot", {}, say.live),
    h("b.clip", {}, title),
    h("small.clip", {}, `${creator.nickname} · `, ago(startedAt)),
    opener(title, "live", id),
  );
}

function chatItem({ chatType, targetName, targetImageUrl, lastMessage, lastMessageAt }) {
  return h(
    "li.chat",
    {},
    picture("avatar", targetImageUrl),
    h(
      "div.lines",
      {},
      h("div.byline", {}, h("b.clip", {}, targetName), h("span.tag", {}, chatType), h("small", {}, ago(lastMessageAt))),
      h("small.clip", {}, lastMessage),
    ),
  );
}
