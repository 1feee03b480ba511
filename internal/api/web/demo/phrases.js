// The phone's language, and its words in that language. The desk around the phone stays English.
import { en } from "./phrases-en.js";
import { ja } from "./phrases-ja.js";
import { ko } from "./phrases-ko.js";
import { save, saved } from "./saved.js";

const phrases = { en, ja, ko };
const browserLanguage = navigator.languages.map((tag) => tag.split("-")[0]).find((code) => code in phrases);
const blank = /^[\s\p{Default_Ignorable_Code_Point}]*$/u;

/** Returns the code of the phone's language, which is also what the server is asked for. */
export const language = () => saved.language ?? browserLanguage ?? "en";

/** The words of that language. It changes with the language, so read a phrase when it is drawn. */
export let say = phrases[language()];

/** Changes the phone's language. What is already drawn stays as it is. */
export function setLanguage(code) {
  save({ language: code });
  say = phrases[code];
}

/** Returns the words for an element that may be on the phone or on the desk. */
export const phrasesOf = (element) => phrases[element.closest("[lang]").lang];

/** Returns a LiveRoom's title as the tab words it: the API gives that type's title as it was written, even blank. */
export const liveTitle = (title, nickname, words = say) => (blank.test(title) ? words.untitledLive(nickname) : title);
