// What the page does with a service's token. A real app leaves this to its own servers.
import { change } from "./actions.js";
import { connect } from "./api.js";
import { h } from "./dom.js";
import { personas } from "./personas.js";
import { say } from "./phrases.js";

/** Runs a mutation as the back office. */
export const changeAsService = (document, variables) => change(connect(personas.services[0]), document, variables);

const changeItem = (name, field, id) => changeAsService(`mutation ${name}($id: ID!) { ${field}(id: $id) { userErrors { message } } }`, { id });

/** Takes down anyone's "post", "audio", "photo" or "live". */
export const takeDown = (kind, id) => changeItem("TakeDown", kind === "live" ? "liveEnd" : `${kind}Delete`, id);

/** Undoes a takedown. A live that has ended cannot be restored. */
export const restore = (kind, id) => changeItem("Restore", `${kind}Restore`, id);

/** Makes the box that sets the back office's buttons apart from the member's. */
export const backOffice = (...buttons) => h("aside.office", { "aria-label": say.backOffice }, h("small", {}, say.asBackOffice), buttons);

/** Makes the button on an item's page that takes it down. */
export const takeDownButton = (kind, id) => h("button.button", { "data-key": kind, onclick: () => takeDown(kind, id) }, say.takeDown);
