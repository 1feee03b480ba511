// What a member is told of a creator whom they follow.
import { change } from "./actions.js";
import { h, icon } from "./dom.js";

const setLevel = `mutation SetLevel($id: ID!, $level: NotificationLevel!) {
  creatorNotificationsUpdate(creatorId: $id, level: $level) { userErrors { message } }
}`;

const levels = {
  ALL: { name: "All", glyph: "bell", next: "LIVES" },
  LIVES: { name: "Lives", glyph: "bell-live", next: "NONE" },
  NONE: { name: "None", glyph: "bell-off", next: "ALL" },
};

/** Makes the bell that shows a level and moves on to the next. Without a level it is disabled. */
export function bellButton(client, { id, nickname }, level) {
  const { name, glyph, next } = levels[level ?? "NONE"];
  const label = `Notifications from ${nickname}: ${name}`;
  const onclick = () => change(client, setLevel, { id, level: next });
  return h("button.icon-button.bell", { "aria-label": label, title: label, "data-level": level, disabled: !level, onclick }, icon(glyph));
}

/** Makes a button for each level. */
export function bellChoice(client, { id, notificationLevel }) {
  const option = ([level, { name, glyph }]) =>
    h("button", { "aria-pressed": String(level === notificationLevel), onclick: () => change(client, setLevel, { id, level }) }, icon(glyph), name);
  return h("div.segments", { role: "group", "aria-label": "Notifications" }, Object.entries(levels).map(option));
}
