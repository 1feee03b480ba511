// The pages that a tap opens: a creator, an item, the schedule or the muted words. They lie in a stack over the phone's screens.
import { byId, draw, h, icon } from "./dom.js";
import { say } from "./phrases.js";
import { go, route } from "./route.js";
import { signInNotice } from "./sign-in.js";
import { openView } from "./views.js";

const stack = [];
let session;

/**
 * Shows the URL's pages to the client until the signal aborts.
 * A kind is {title, create}. create(client, id, refresh) returns {load, content}: how to read it, and what to draw of that.
 */
export function startPages(client, signal, kinds) {
  session = { client, kinds };
  signal.addEventListener("abort", () => drop(0));
  for (const place of wanted()) push(place);
  showTop();
  stack.at(-1)?.view.refresh();
}

/** Makes the stack match the URL, and moves the focus with it. The caller then refreshes the views. */
export function showPages() {
  if (!session) return;
  const [places, focused] = [wanted(), document.activeElement];
  const losesFocus = focused.matches("body, #pages *, #page-title *");
  const firstStale = stack.findIndex(({ place }, index) => !isSame(place, places[index]));
  const dropped = firstStale < 0 ? [] : drop(firstStale);
  const added = places.slice(stack.length);
  for (const place of added) push(place, focused);
  showTop();

  const shown = stack.at(-1)?.element ?? byId(route().screen.kind);
  if (added.length > 0) shown.focus({ preventScroll: true });
  else if (dropped.length > 0 && losesFocus) (shown.contains(dropped[0].openedBy) ? dropped[0].openedBy : shown).focus({ preventScroll: true });
}

/** Opens a page over the one that is shown. */
export function openPage(kind, id = "") {
  if (!isSame({ kind, id }, wanted().at(-1))) go(route().screen, [...wanted(), { kind, id }]);
}

/** Makes a button that covers its parent, and opens a page. */
export const opener = (name, kind, id) => h("button.opener", { "aria-label": say.open(name), onclick: () => openPage(kind, id) });

// The arrow does not use the browser's history, which leads out of the site when a page was opened by its URL.
const closeTop = () => go(route().screen, wanted().slice(0, -1));

const wanted = () => route().pages.filter(({ kind }) => Object.hasOwn(session.kinds, kind));
const isSame = (place, other) => place.kind === other?.kind && place.id === other.id;

// A covered page stays in the document, so that it keeps its reader's place.
function push(place, openedBy) {
  const { client, kinds } = session;
  const { title, create } = kinds[place.kind];
  const element = h("div.screen.page", { id: `page-${stack.length}`, tabindex: 0, role: "region", "aria-label": title(), hidden: true });
  const life = new AbortController();
  byId("pages").append(element);
  const { load, content } = client.persona.token ? create(client, place.id, () => view.refresh()) : signedOutPage;
  const view = openView([element.id], { signal: life.signal, load, show: (value) => draw(element, content(value)) });
  stack.push({ place, element, view, life, openedBy });
}

const signedOutPage = { load: () => null, content: () => signInNotice(say.signInForPage) };

function drop(keep) {
  const dropped = stack.splice(keep);
  for (const { life, element } of dropped) {
    life.abort();
    element.remove();
  }
  return dropped;
}

function showTop() {
  const top = stack.at(-1);
  for (const page of stack) page.element.hidden = page !== top;
  for (const id of ["screens", "screen-title"]) byId(id).hidden = Boolean(top);
  for (const id of ["pages", "page-title"]) byId(id).hidden = !top;
  const back = h("button.icon-button", { "aria-label": say.back, "data-steps": true, onclick: closeTop }, icon("back"));
  draw(byId("page-title"), top && [back, h("h2", {}, top.element.ariaLabel)]);
}

byId("phone").addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && stack.length > 0 && closeTop());
