// The back office's controls for taking a post, audio or an album down, and for restoring it.
import { pickedAccount } from "./accounts.js";
import { byId, draw, h } from "./dom.js";
import { get } from "./http.js";
import { restore, takeDown } from "./office.js";
import { openView } from "./views.js";

const kinds = { post: "Post", audio: "Audio", photo: "Album" };
const choice = byId("item");

const keyOf = ({ kind, id }) => `${kind}:${id}`;
const nameOf = ({ kind, title }) => `${kinds[kind]}: ${title}`;

/** Keeps two lists current: the picked creator's newest items, and everybody's that are down. */
export function startTakedowns() {
  const view = openView(["taken-down"], {
    load: async () => JSON.parse(await get(`/demo/items?creator=${pickedAccount()?.id ?? ""}`)),
    show({ shown, down }) {
      drawChoice(shown);
      draw(byId("taken-down"), down.map(downRow));
    },
  });
  byId("account").addEventListener("change", () => {
    drawChoice([]);
    view.refresh();
  });
}

function drawChoice(items) {
  const picked = choice.value;
  const option = (item) => h("option", { value: keyOf(item), "data-key": keyOf(item) }, nameOf(item));
  draw(choice, h("option", { value: "" }, items.length > 0 ? "Pick one of their items" : "No items"), items.map(option));
  choice.value = items.map(keyOf).includes(picked) ? picked : "";
  choice.disabled = items.length === 0;
  enableButton();
}

const downRow = (item) =>
  h(
    "li",
    { "data-key": keyOf(item) },
    h("div.lines", {}, h("span.clip", {}, nameOf(item)), h("small.clip", {}, `By ${item.nickname}, taken down`)),
    h("button.button", { "aria-label": `Restore ${nameOf(item)}`, onclick: () => restore(item.kind, item.id) }, "Restore"),
  );

const enableButton = () => (byId("take-down").disabled = choice.value === "");

choice.onchange = enableButton;
byId("take-down").onclick = () => takeDown(...choice.value.split(":"));
