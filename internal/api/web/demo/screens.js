// The phone's tab bar.
import { byId } from "./dom.js";
import { closePages } from "./pages.js";
import { save, saved } from "./saved.js";
import { refreshViews } from "./views.js";

const buttons = document.querySelectorAll("[data-screen]");

/** Makes the tab bar switch screens, and shows the one that was shown last. */
export function startScreens() {
  for (const button of buttons) button.onclick = () => showScreen(button.dataset.screen);
  showScreen(saved.screen ?? "following");
}

function showScreen(id) {
  closePages();
  for (const button of buttons) {
    const isShown = button.dataset.screen === id;
    button.ariaCurrent = isShown ? "page" : null;
    byId(button.dataset.screen).hidden = !isShown;
    if (isShown) byId("screen-title").textContent = button.querySelector("span").textContent;
  }
  save({ screen: id });
  refreshViews();
}

/** Brings a section of the following tab into view. */
export function showSection(id) {
  if (saved.screen !== "following" || byId("screens").hidden) showScreen("following");
  byId("following").scrollTo({ top: byId(id).offsetTop });
  byId("following").scrollIntoView({ block: "nearest" });
}
