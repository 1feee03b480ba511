// The AI characters screen, which anonymous callers see too.
import { byId, draw, h, listOrReason, picture } from "./dom.js";
import { say } from "./phrases.js";
import { blockButton } from "./relations.js";
import { openView } from "./views.js";

const charactersQuery = `query AICharacters {
  homeRecommendations { aiCharacters { name description profileImageUrl originalWorkTitle totalChatCount creator { id } } }
}`;

/** Shows the client's recommendations until the signal aborts. */
export function openCharacters(client, signal) {
  const list = (characters) => h("ol", {}, characters.map((character, index) => characterItem(client, character, index + 1)));
  openView(["characters"], {
    signal,
    load: () => client.query(charactersQuery),
    show: ({ homeRecommendations: { aiCharacters } }) =>
      draw(
        byId("characters"),
        h("p.hint", {}, say.aboutCharacters),
        listOrReason(aiCharacters, say.noCharacters, list),
      ),
  });
}

function characterItem(client, { name, description, profileImageUrl, originalWorkTitle, totalChatCount, creator }, place) {
  return h(
    "li.card",
    { "data-key": creator.id },
    h("span.place", { "aria-hidden": "true" }, place),
    picture("cover", profileImageUrl),
    h(
      "div.lines",
      {},
      h("b", {}, name),
      h("p", {}, description),
      h("small", {}, [say.chatCount(totalChatCount), originalWorkTitle].filter(Boolean).join(" · ")),
    ),
    client.persona.token && blockButton(client, { id: creator.id, nickname: name }, false, say),
  );
}
