// What the demo's own backend keeps in an item's publicData: likes, or the seconds that audio lasts. homefeed only passes it on.
import { h, icon } from "./dom.js";
import { say } from "./phrases.js";

/** Makes an item's count of likes, if it has one. */
export function likes({ publicData }) {
  const count = publicData?.likes;
  return Number.isInteger(count) && h("small.likes", { role: "img", "aria-label": say.likeCount(count) }, icon("heart"), count);
}

/** Makes audio's duration, like 5:47, if it has one. */
export function duration({ publicData }) {
  const seconds = publicData?.seconds;
  return Number.isInteger(seconds) && h("small.duration", {}, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
}
