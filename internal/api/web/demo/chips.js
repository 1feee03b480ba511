// The chips above the news, which make up its NewsFilter.
import { h } from "./dom.js";
import { newsTypes } from "./news-types.js";
import { say } from "./phrases.js";

export const noFilter = { types: [], favoritesOnly: false, unreadOnly: false };

/** Reports whether any chip is on. */
export const isFiltered = ({ types, favoritesOnly, unreadOnly }) => types.length > 0 || favoritesOnly || unreadOnly;

/** Makes the chips. A press calls onChange with a function from the filter to the changed one, so quick presses add up. */
export function filterChips(filter, onChange) {
  const chip = (name, isOn, changed) => h("button.chip", { "aria-pressed": String(isOn), onclick: () => onChange(changed) }, name);
  const flags = { [say.unread]: "unreadOnly", [say.favorites]: "favoritesOnly" };
  const typesByChip = Map.groupBy(Object.keys(newsTypes), (type) => newsTypes[type].chip());
  return h(
    "div.chips",
    { role: "group", "aria-label": say.filters },
    Object.entries(flags).map(([name, flag]) => chip(name, filter[flag], (old) => ({ ...old, [flag]: !old[flag] }))),
    [...typesByChip].map(([name, types]) => chip(name, filter.types.includes(types[0]), (old) => ({ ...old, types: toggled(old.types, types) }))),
  );
}

const toggled = (all, some) => (all.includes(some[0]) ? all.filter((type) => !some.includes(type)) : [...all, ...some]);
