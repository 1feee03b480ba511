// Hiding one item of the news, and the bar that undoes it. The bar has no timer, so nobody has to hurry.
import { act } from "./actions.js";
import { byId, draw, h, icon } from "./dom.js";
import { say } from "./phrases.js";

const hideNews = "mutation Hide($id: ID!) { newsHide(newsId: $id) { userErrors { message } } }";
const unhideNews = "mutation Unhide($id: ID!) { newsUnhide(newsId: $id) { userErrors { message } } }";

/** Returns hide({id, name}), which offers to undo its latest call until the signal aborts. */
export function openHiding(client, signal) {
  signal.addEventListener("abort", () => draw(byId("undo")));

  const run = (document, id, then) =>
    act(JSON.stringify([client.persona.id, document, id]), async () => {
      await client.mutate(document, { id });
      if (!signal.aborted) then();
    });

  function offerUndo({ id, name }) {
    draw(
      byId("undo"),
      h("span.clip", {}, say.hidden(name)),
      h("button.link", { onclick: () => run(unhideNews, id, closeBar) }, say.undo),
      h("button.icon-button", { "aria-label": say.keepHidden, onclick: closeBar }, icon("close")),
    );
    byId("undo").querySelector("button").focus({ preventScroll: true }); // the button that had the focus goes with its item
  }

  return (item) => run(hideNews, item.id, () => offerUndo(item));
}

function closeBar() {
  if (byId("undo").contains(document.activeElement)) byId("newsGroups").focus({ preventScroll: true });
  draw(byId("undo"));
}
