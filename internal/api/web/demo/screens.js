// The phone's tab bar.
import { byId } from "./dom.js";
import { go, route } from "./route.js";

const buttons = document.querySelectorAll("[data-screen]");
for (const button of buttons) button.onclick = () => go({ kind: button.dataset.screen });

/** Shows the screen that the URL names. */
export function showScreen() {
  for (const button of buttons) {
    const isShown = button.dataset.screen === route().screen.kind;
    button.ariaCurrent = isShown ? "page" : null;
    byId(button.dataset.screen).hidden = !isShown;
    if (isShown) byId("screen-title").textContent = button.querySelector("span").textContent;
  }
}

/** Brings a section of the following tab into view. */
export function showSection(id) {
  if (byId("following").closest("[hidden]")) go({ kind: "following" });
  byId("following").scrollTo({ top: byId(id).offsetTop });
  byId("following").scrollIntoView({ block: "nearest" });
}
