// Times like "3h ago", which age while the page is open.
import { draw, h } from "./dom.js";
import { language, say } from "./phrases.js";

const units = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

/** Makes the element that says how long ago a time was. */
export const ago = (time) => h("time.ago", { datetime: time }, age(time));

function age(time) {
  const elapsed = Date.now() - new Date(time);
  const [unit, length] = units.find(([, length]) => elapsed >= length) ?? [];
  return unit ? new Intl.RelativeTimeFormat(language(), { style: "narrow" }).format(-Math.floor(elapsed / length), unit) : say.justNow;
}

setInterval(() => {
  for (const element of document.querySelectorAll("time.ago")) draw(element, age(element.dateTime));
}, 10_000);
