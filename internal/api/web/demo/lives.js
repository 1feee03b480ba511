// The studio's list of a creator's lives, to start and to end.
import { change } from "./actions.js";
import { byId, draw, h } from "./dom.js";
import { dayAndTime } from "./format.js";
import { livesField, readLives } from "./live-order.js";
import { en } from "./phrases-en.js";
import { liveTitle } from "./phrases.js";
import { showSection } from "./screens.js";
import { openView } from "./views.js";

export const startLive = "mutation StartLive($id: ID!) { liveStart(id: $id) { userErrors { message } } }";
const endLive = "mutation EndLive($id: ID!) { liveEnd(id: $id) { userErrors { message } } }";
const livesQuery = `query Lives($after: String) { viewer { ${livesField} } }`;

/** Shows the creator's lives until the signal aborts, and returns their view. */
export function openLives(client, signal) {
  const view = openView(["lives"], {
    signal,
    load: () => readLives(async (after) => (await client.query(livesQuery, { after })).viewer?.liveRooms),
    show: (lives) => draw(byId("lives"), lives.map(liveRow)),
  });

  function liveRow({ id, title, beginAt, isOnAir }) {
    const name = liveTitle(title, client.persona.nickname, en);
    const [verb, document] = isOnAir ? ["End", endLive] : ["Start", startLive];
    const onclick = () => {
      showSection("onAirLives");
      change(client, document, { id }, view.refresh);
    };
    return h(
      "li",
      { "data-key": id },
      h("div.lines", {}, h("span.clip", {}, name), h("small", {}, isOnAir ? "On air" : dayAndTime(beginAt, "en"))),
      h("button.button", { "aria-label": `${verb} ${name}`, onclick }, verb),
    );
  }

  return view;
}
