// The settings page for muted words.
import { act } from "./actions.js";
import { h, icon, listOrReason } from "./dom.js";
import { say } from "./phrases.js";
import { signInNotice } from "./sign-in.js";

const wordsQuery = "query MutedWords { viewer { mutedWords } }";
const setWords = "mutation SetMutedWords($words: [String!]!) { mutedWordsUpdate(words: $words) { userErrors { message } } }";

export const wordsPage = {
  title: () => say.mutedWords,
  create(client) {
    let refusal = "";

    // The mutation replaces the whole list, so that is read just before: another window may have changed it.
    async function save(changed) {
      const { viewer } = await client.query(wordsQuery);
      const { mutedWordsUpdate } = await client.query(setWords, { words: changed(viewer?.mutedWords ?? []) });
      refusal = mutedWordsUpdate.userErrors.map(({ message }) => message).join("; ");
    }

    function add(event) {
      event.preventDefault();
      const field = event.target.elements.word;
      const word = field.value;
      act(`mute the word ${word}`, async () => {
        await save((words) => [...words, word]);
        if (!refusal && field.value === word) field.value = "";
      });
    }

    function row(word) {
      const onclick = () => act(`unmute the word ${word}`, () => save((words) => words.filter((other) => other !== word)));
      return h("li.row", { "data-key": word }, h("span.lines", {}, word), h("button.icon-button", { "aria-label": say.doTo(say.unmute, word), onclick }, icon("close")));
    }

    const form = () =>
      h(
        "form.words",
        { autocomplete: "off", onsubmit: add },
        h("input", { name: "word", required: true, "aria-label": say.wordOrPhrase, "aria-invalid": refusal !== "" && "true", "aria-describedby": "refusal" }),
        h("button.button.primary", {}, say.mute),
        h("p", { id: "refusal", role: "alert" }, refusal && [say.notSaved, h("span", { lang: "en" }, ` ${refusal}.`)]),
      );

    return {
      load: () => client.query(wordsQuery),
      content: ({ viewer }) =>
        viewer
          ? [h("p.hint", {}, say.aboutMutedWords), form(), listOrReason(viewer.mutedWords, say.noMutedWords, (words) => h("ul", {}, words.map(row)))]
          : signInNotice(say.signInForPage),
    };
  },
};
