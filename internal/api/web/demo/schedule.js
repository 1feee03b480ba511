// The schedule: the tab's next three, and the page with all of it.
import { readPages } from "./api.js";
import { byId, draw, h, listOrReason } from "./dom.js";
import { clockTime, dayOfMonth, month, weekday } from "./format.js";
import { onAirFirst } from "./live-order.js";
import { opener, openPage } from "./pages.js";
import { say } from "./phrases.js";

export const scheduleFields = "{ id type targetId title scheduledAt isOnAir creator { id nickname } }";
const scheduleQuery = `query Schedule($from: DateTime, $after: String) {
  viewer { schedule(from: $from, after: $after) { nodes ${scheduleFields} pageInfo { hasNextPage endCursor } } }
}`;
const releasesQuery = `query Releases($from: DateTime, $to: DateTime, $after: String) {
  viewer {
    schedule(from: $from, to: $to, first: 100, after: $after) {
      nodes { id title scheduledAt creator { id nickname profileImageUrl } }
      pageInfo { hasNextPage endCursor }
    }
  }
}`;
const day = 86_400_000;

/** Returns the schedule's row for audio, if it has one. Until the release, that row is all that a follower may know of it. */
export async function findRelease(client, audioId) {
  const [from, to] = [new Date(Date.now() - day), new Date(Date.now() + 364 * day)];
  const { nodes } = await readPages(Infinity, async (after) => (await client.query(releasesQuery, { from, to, after })).viewer?.schedule);
  return nodes.find(({ id }) => id === `AUDIO:${audioId}`);
}

/** Draws the tab's schedule. */
export function drawSchedule(items) {
  const seeAll = h("button.link", { onclick: () => openPage("schedule") }, say.fullSchedule);
  draw(byId("upcomingSchedules"), h("header", {}, h("h3", {}, say.comingUp), seeAll), list(items));
}

export const schedulePage = {
  title: () => say.schedule,
  create(client, _, refresh) {
    let pages = 1;
    const more = () => {
      pages++;
      refresh();
    };
    return {
      load() {
        const from = new Date(new Date().setHours(0, 0, 0, 0));
        return readPages(pages, async (after) => (await client.query(scheduleQuery, { from, after })).viewer?.schedule);
      },
      content: ({ nodes, hasMore }) => [
        h("p.hint", {}, say.aboutSchedule),
        list(nodes.toSorted(onAirFirst)),
        hasMore && h("button.button.more", { onclick: more }, say.laterPlans),
      ],
    };
  },
};

const list = (items) => listOrReason(items, say.noPlans, () => h("ul", {}, items.map(scheduleItem)));

function scheduleItem({ id, type, targetId, title, scheduledAt, isOnAir, creator }) {
  return h(
    "li.schedule",
    { "data-key": id },
    h("time", { datetime: scheduledAt }, h("small", {}, month(scheduledAt)), h("b", {}, dayOfMonth(scheduledAt))),
    h("div.lines", {}, h("b.clip", {}, title), h("small.clip", {}, `${weekday(scheduledAt)} ${clockTime(scheduledAt)} · ${creator.nickname}`)),
    isOnAir ? h("span.tag.hot", {}, say.onAir) : h("span.tag", {}, type === "LIVE" ? say.live : say.audio),
    opener(title, type.toLowerCase(), targetId),
  );
}
