// The news section and the badge. Their first page comes with the tab, and only what the member asks for beyond it takes a query.
import { change } from "./actions.js";
import { readPages } from "./api.js";
import { filterChips, isFiltered, noFilter } from "./chips.js";
import { byId, draw, h, listOrReason } from "./dom.js";
import { upTo99 } from "./format.js";
import { groupFields, newsGroup, readWholeGroup } from "./groups.js";
import { openHiding } from "./hiding.js";
import { openPage } from "./pages.js";
import { say } from "./phrases.js";

const pageFields = `{ edges { cursor node ${groupFields} } pageInfo { hasNextPage endCursor } }`;
export const newsFields = `unreadNewsCount newest: news(first: 1) { nodes { id } } newsGroups(filter: $filter) ${pageFields}`;
const pageQuery = `query MoreNews($filter: NewsFilter, $after: String) { followingTab { newsGroups(filter: $filter, after: $after) ${pageFields} } }`;
const markSeen = "mutation MarkSeen($id: ID!) { newsMarkSeen(newsId: $id) { userErrors { message } } }";

/** Holds what the member has filtered, paged and expanded. It calls refresh to have the tab read again, and onFilter after a change of the filter. */
export function openNews(client, signal, { refresh, onFilter }) {
  let [filter, pages] = [noFilter, 1];
  const expanded = new Set();
  const hide = openHiding(client, signal);

  /** Returns the tab with the later pages and the expanded groups. They are read each time, so that what is hidden leaves them. */
  async function readRest(tab) {
    if (!tab.newsGroups) return tab;
    if (pages === 1 && dropsWhatIsBeingRead(tab.newsGroups)) pages++;
    const { nodes: edges, hasMore } = await readPages(pages, async (after) => {
      const page = after ? (await client.query(pageQuery, { filter, after })).followingTab.newsGroups : tab.newsGroups;
      return { ...page, nodes: page?.edges };
    });
    const groups = edges.map(({ node }, index) => (expanded.has(node.id) ? readWholeGroup(client, node, filter, edges[index - 1]?.cursor) : node));
    return { ...tab, groups: await Promise.all(groups), hasMore };
  }

  function show({ unreadNewsCount, newest, groups = null, hasMore }) {
    const newestId = newest?.nodes[0]?.id;
    const seen = () => change(client, markSeen, { id: newestId });
    const group = (group) => newsGroup(group, { isExpanded: expanded.has(group.id), toggle, hide });
    draw(byId("unread"), unreadNewsCount > 0 && [upTo99(unreadNewsCount), h("span.unseen", {}, say.afterBadge)]);
    draw(
      byId("newsGroups"),
      h(
        "header",
        {},
        h("h3", {}, say.news),
        unreadNewsCount > 0 && newestId && h("button.link", { "data-key": "seen", onclick: seen }, say.markAllSeen),
        h("button.link", { onclick: () => openPage("words") }, say.mutedWords),
      ),
      filterChips(filter, changeFilter),
      listOrReason(groups, isFiltered(filter) ? say.noMatchingNews : say.noNews, () => h("ul", {}, groups.map(group))),
      hasMore && h("button.button.more", { onclick: more }, say.moreNews),
    );
  }

  function changeFilter(changed) {
    [filter, pages] = [changed(filter), 1];
    onFilter();
    refresh();
  }

  function toggle(id) {
    if (!expanded.delete(id)) expanded.add(id);
    refresh();
  }

  function more() {
    pages++;
    refresh();
  }

  return { variables: () => ({ filter }), readRest, show };
}

/** Reports whether a new group has pushed the last one out of the first page, while that one is on screen. */
function dropsWhatIsBeingRead({ edges }) {
  const [screen, last] = [byId("following"), byId("newsGroups").querySelector("li:last-child")];
  const isOnScreen = screen.scrollTop > 0 && last?.getBoundingClientRect().top < screen.getBoundingClientRect().bottom;
  return isOnScreen && !edges.some(({ node }) => node.id === last.dataset.key);
}
