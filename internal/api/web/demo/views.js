// A view is a part of the page that shows what the server says. This file decides when each is read, and what a failure does.
import { byId, draw, placeholder } from "./dom.js";
import { clearError, showError } from "./errors.js";
import { phrasesOf } from "./phrases.js";

const retryAfter = 2000;
const views = new Set();

/**
 * Empties the elements with these ids, and keeps them current with show(await load()) until the signal aborts.
 * A read that fails, or whose value isIncomplete, is repeated until it is whole.
 */
export function openView(ids, { load, show, isIncomplete, signal }) {
  const elements = ids.map(byId);
  const view = { refresh, isShown: () => elements.some((element) => !element.closest("[hidden]")) };
  let [reads, hasValue, retry] = [0, false, null];

  /** Reads and shows. A value that is already known, or a promise of it, may stand in for the read. */
  async function refresh(known) {
    const read = ++reads;
    const [{ value, reason }] = await Promise.allSettled([known ?? load()]);
    if (read !== reads || signal?.aborted) return;

    const isWhole = !reason && !isIncomplete?.(value);
    if (isWhole && retry) clearError("action"); // what made this view fail is also why an action failed
    clearTimeout(retry);
    retry = isWhole ? null : setTimeout(() => (reason || view.isShown()) && refresh(), retryAfter);
    if (reason) {
      showError(view, reason);
      if (!hasValue) draw(elements[0], placeholder(phrasesOf(elements[0]).failed));
    } else {
      clearError(view);
      hasValue = true;
      show(value);
    }
  }

  signal?.addEventListener("abort", () => {
    views.delete(view);
    clearTimeout(retry);
    clearError(view);
  });
  views.add(view);
  for (const element of elements) draw(element);
  if (view.isShown()) refresh();
  return view;
}

/** Reads every view that is on screen again, except perhaps one. */
export function refreshViews({ except } = {}) {
  return Promise.all([...views].filter((view) => view !== except && view.isShown()).map((view) => view.refresh()));
}

// Events cover only the tab's first screen, so anything else may have changed while the visitor was away.
addEventListener("focus", () => refreshViews());
document.addEventListener("visibilitychange", () => document.hidden || refreshViews());
