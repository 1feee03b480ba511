// What a member is told of a creator whom they follow.
import { act, change } from "./actions.js";
import { h, icon } from "./dom.js";
import { en } from "./phrases-en.js";
import { say } from "./phrases.js";

const levelQuery = "query Level($id: ID!) { creator(id: $id) { notificationLevel } }";
const setLevel = `mutation SetLevel($id: ID!, $level: NotificationLevel!) {
  creatorNotificationsUpdate(creatorId: $id, level: $level) { userErrors { message } }
}`;

const levels = {
  ALL: { phrase: "all", glyph: "bell", next: "LIVES" },
  LIVES: { phrase: "lives", glyph: "bell-live", next: "NONE" },
  NONE: { phrase: "none", glyph: "bell-off", next: "ALL" },
};

/** Makes the desk's bell, which shows a level and moves on to the next. Without a level it is disabled. */
export function bellButton(client, { id, nickname }, level) {
  const { phrase, glyph } = levels[level ?? "NONE"];
  const label = `Notifications from ${nickname}: ${en[phrase]}`;
  // Each click is an action of its own, and starts from the level that the click before it has stored.
  const onclick = () =>
    act(Symbol(), async () => {
      const { creator } = await client.query(levelQuery, { id });
      if (creator) await client.mutate(setLevel, { id, level: levels[creator.notificationLevel].next });
    });
  return h("button.icon-button.bell", { "aria-label": label, title: label, "data-level": level, "data-steps": true, disabled: !level, onclick }, icon(glyph));
}

/** Makes the phone's button for each level. */
export function bellChoice(client, { id, notificationLevel }) {
  const option = ([level, { phrase, glyph }]) =>
    h("button", { "aria-pressed": String(level === notificationLevel), onclick: () => change(client, setLevel, { id, level }) }, icon(glyph), say[phrase]);
  return h("div.segments", { role: "group", "aria-label": say.notifications }, Object.entries(levels).map(option));
}
