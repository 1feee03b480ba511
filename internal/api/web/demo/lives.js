// The studio's list of a creator's lives, to start and to end.
import { change } from "./actions.js";
import { byId, draw, h } from "./dom.js";
import { dayAndTime } from "./format.js";
import { liveTitle } from "./language.js";
import { showSection } from "./screens.js";
import { openView } from "./views.js";

export const startLive = "mutation StartLive($id: ID!) { liveStart(id: $id) { userErrors { message } } }";
const endLive = "mutation EndLive($id: ID!) { liveEnd(id: $id) { userErrors { message } } }";
const livesQuery = "query Lives { viewer { liveRooms { nodes { id title beginAt isOnAir } } } }";

/** Shows the creator's lives until the signal aborts, and returns their view. */
export function openLives(client, signal) {
  const view = openView(["lives"], {
    signal,
    load: () => client.query(livesQuery),
    show: ({ viewer }) => draw(byId("lives"), viewer?.liveRooms.nodes.map(liveRow)),
  });

  function liveRow({ id, title, beginAt, isOnAir }) {
    const name = liveTitle(title, client.persona.nickname);
    const [verb, document] = isOnAir ? ["End", endLive] : ["Start", startLive];
    const onclick = () => {
      showSection("onAirLives");
      change(client, document, { id }, view.refresh);
    };
    return h(
      "li",
      { "data-key": id },
      h("div.lines", {}, h("span.clip", {}, name), h("small", {}, isOnAir ? "On air" : dayAndTime(beginAt))),
      h("button.button", { "aria-label": `${verb} ${name}`, onclick }, verb),
    );
  }

  return view;
}
