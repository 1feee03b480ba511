// The language that the page asks the server for. The page's own words stay English.
import { byId, draw, h } from "./dom.js";
import { save, saved } from "./saved.js";

const languages = {
  ko: { name: "한국어", untitledLive: "님의 라이브" },
  en: { name: "English", untitledLive: "'s live" },
  ja: { name: "日本語", untitledLive: "さんのライブ" },
};
const blank = /^[\s\p{Default_Ignorable_Code_Point}]*$/u;

/** Returns the value for Accept-Language. */
export const language = () => saved.language ?? "ko";

/** Returns a LiveRoom's title as the tab words it: the API gives that type's title as it was written, even blank. */
export const liveTitle = (title, nickname) => (blank.test(title) ? nickname + languages[language()].untitledLive : title);

/** Draws the switch, and calls onPick after each change. */
export function startLanguages(onPick) {
  function option([code, { name }]) {
    const onchange = () => {
      save({ language: code });
      onPick();
    };
    return h("label", { lang: code }, h("input", { type: "radio", name: "language", autocomplete: "off", checked: code === language(), onchange }), name);
  }
  draw(byId("languages"), Object.entries(languages).map(option));
}
