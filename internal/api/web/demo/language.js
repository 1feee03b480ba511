// The switch between the phone's languages.
import { byId, draw, h } from "./dom.js";
import { language, say, setLanguage } from "./phrases.js";

const names = { ko: "한국어", en: "English", ja: "日本語" };

/** Draws the switch, and calls onPick after each change. */
export function startLanguages(onPick) {
  function option([code, name]) {
    const onchange = () => {
      setLanguage(code);
      translateFrame();
      onPick();
    };
    return h("label", { lang: code }, h("input", { type: "radio", name: "language", autocomplete: "off", checked: code === language(), onchange }), name);
  }
  draw(byId("languages"), Object.entries(names).map(option));
  translateFrame();
}

/** Fills in the parts of the phone that stand in index.html, where data-text and data-label name their phrases. */
function translateFrame() {
  byId("phone").lang = language();
  for (const element of document.querySelectorAll("[data-text]")) element.textContent = say[element.dataset.text];
  for (const element of document.querySelectorAll("[data-label]")) element.ariaLabel = say[element.dataset.label];
}
