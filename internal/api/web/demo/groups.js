// A group of news: one creator's items of one type and day. It shows its newest item until it is expanded.
import { h, icon } from "./dom.js";
import { upTo99 } from "./format.js";
import { itemFields, newsItem } from "./news-item.js";
import { say } from "./phrases.js";

export const groupFields = `{ id count unreadCount creator { id nickname profileImageUrl } items ${itemFields} }`;
const groupQuery = `query WholeGroup($filter: NewsFilter, $after: String) {
  followingTab { newsGroups(first: 1, filter: $filter, after: $after) { nodes { id items(first: 100) ${itemFields} } } }
}`;

/** Returns a group with up to 100 items, of which a page holds only three. `after` is the cursor of the group above it. */
export async function readWholeGroup(client, group, filter, after) {
  if (group.items.length >= group.count) return group;
  const [whole] = (await client.query(groupQuery, { filter, after })).followingTab.newsGroups.nodes;
  return whole?.id === group.id ? { ...group, ...whole } : group; // if it has just moved, the next read finds it
}

/** Makes a group's row. toggle(id) expands or collapses it, and hide({id, name}) hides one of its items. */
export function newsGroup(group, { isExpanded, toggle, hide }) {
  const { id, count, creator, items } = group;
  return h(
    "li.group",
    { "data-key": id },
    newsItem(items[0], creator, hide),
    count > 1 && expander(group, isExpanded, () => toggle(id)),
    isExpanded && items.slice(1).map((item) => newsItem(item, creator, hide)),
  );
}

function expander({ count, unreadCount, creator, items }, isExpanded, onclick) {
  const others = (total) => (total < 100 ? total - 1 : upTo99(total)); // the server stops counting at 100
  const unread = items[0].isUnread ? others(unreadCount) : unreadCount;
  return h(
    "button.expander",
    { "aria-expanded": String(isExpanded), onclick },
    say.moreThatDay(others(count)),
    h("span.unseen", {}, ` ${say.from(creator.nickname)}`),
    unread !== 0 && h("small", {}, ` ${say.unreadCount(unread)}`),
    icon("down"),
  );
}
