// Turns times, counts and texts into what a reader expects.
import { language } from "./phrases.js";

/** Makes a function that writes a time in the phone's language, or in the one that it is given. */
const dates = (options) => (time, code = language()) => new Date(time).toLocaleString(code, options);

export const weekday = dates({ weekday: "short" });
export const month = dates({ month: "short" });
export const dayOfMonth = dates({ day: "numeric" });
export const clockTime = dates({ hour: "numeric", minute: "2-digit" });
export const dayAndTime = dates({ weekday: "short", month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** "48 B", "13.0 kB" */
export const bytes = (size) => (size < 1000 ? `${size} B` : `${(size / 1000).toFixed(1)} kB`);

/** "7", "99+" */
export const upTo99 = (count) => (count > 99 ? "99+" : count);

/** Returns a text whole, or else its first three lines or 140 characters and "…". */
export function excerpt(text) {
  const characters = [...new Intl.Segmenter().segment(text.split("\n", 3).join("\n"))];
  const start = characters.slice(0, 140).map(({ segment }) => segment).join("");
  return start.trimEnd() === text.trimEnd() ? text : `${start.trimEnd()}…`;
}
