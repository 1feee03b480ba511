// Runs what a visitor asks the server to change: once, and in the order of asking.
import { clearError, showError } from "./errors.js";
import { refreshViews } from "./views.js";

let queue = Promise.resolve();
let lastAsked = null;
let firstClicked = null;

/**
 * Runs work after all earlier actions, and then reads the page again, whether it worked or not.
 * The name says what the work does: asking for the same again before its result shows does nothing.
 */
export async function act(name, work, refresh = refreshViews) {
  if (name === lastAsked?.name) return;
  const asked = (lastAsked = { name });
  clearError("action");
  queue = queue.then(work).catch((error) => showError("action", error));
  await queue;
  await refresh();
  if (lastAsked === asked) lastAsked = null;
}

/** Runs a mutation as an action. */
export const change = (client, document, variables, refresh) =>
  act(JSON.stringify([client.persona.id, document, variables]), () => client.mutate(document, variables), refresh);

// By the second click of a double-click, another control may be under the pointer, or the same one may do the opposite.
// Only a control with data-steps, which moves one step further with each click, takes both.
function ignoreSecondClick(event) {
  const control = event.target.closest("button, .switch");
  if (event.detail < 2) firstClicked = control;
  if (event.detail < 2 || !control || (control === firstClicked && control.dataset.steps)) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", ignoreSecondClick, { capture: true });
