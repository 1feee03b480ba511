// What the page does with a service's token. A real app leaves this to its own servers.
import { change } from "./actions.js";
import { connect } from "./api.js";
import { h } from "./dom.js";
import { personas } from "./personas.js";

/** Runs a mutation as the back office. */
export const changeAsService = (document, variables) => change(connect(personas.services[0]), document, variables);

/** Makes the box that sets the back office's buttons apart from the member's. */
export const backOffice = (...buttons) => h("aside.office", { "aria-label": "Back office" }, h("small", {}, "As the back office"), buttons);

/** Makes the button that removes anyone's item with a field of Mutation. */
export function takeDownButton(field, id) {
  const onclick = () => changeAsService(`mutation TakeDown($id: ID!) { ${field}(id: $id) { userErrors { message } } }`, { id });
  return h("button.button", { "data-key": field, onclick }, "Take down");
}
