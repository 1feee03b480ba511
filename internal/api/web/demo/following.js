// The following tab: read by one query, and kept current by a subscription.
import { byId, draw } from "./dom.js";
import { clearError } from "./errors.js";
import { newsFields, openNews } from "./news.js";
import { say } from "./phrases.js";
import { drawSchedule, scheduleFields } from "./schedule.js";
import { signInNotice } from "./sign-in.js";
import { subscribe } from "./stream.js";
import { drawStrips } from "./strips.js";
import { logTraffic } from "./traffic.js";
import { openView, refreshViews } from "./views.js";

const tabFields = `{
  isLoginRequired
  followingCreators { id nickname profileImageUrl isMuted isFavorite }
  onAirLives { id title startedAt creator { id nickname profileImageUrl } }
  recentChats { id chatType targetName targetImageUrl lastMessage lastMessageAt }
  upcomingSchedules ${scheduleFields}
  ${newsFields}
}`;
const tabQuery = `query FollowingTab($filter: NewsFilter) { followingTab ${tabFields} }`;
const tabSubscription = `subscription TabChanged($filter: NewsFilter) { followingTabChanged { sections tab ${tabFields} } }`;
const sectionIds = ["followingCreators", "onAirLives", "recentChats", "upcomingSchedules", "newsGroups"];

/** Shows the client's tab until the signal aborts. */
export function openFollowing(client, signal) {
  let stream;
  const news = openNews(client, signal, { refresh: () => view.refresh(), onFilter: listen });
  const view = openView(["tab-notice", ...sectionIds, "unread"], {
    signal,
    load: async () => news.readRest((await client.query(tabQuery, news.variables(), { allowPartial: true })).followingTab),
    isIncomplete: (tab) => !tab.isLoginRequired && Object.values(tab).includes(null),
    show(tab) {
      draw(byId("tab-notice"), tab.isLoginRequired && signInNotice(say.signInForTab));
      byId("sections").hidden = tab.isLoginRequired;
      drawStrips(tab);
      drawSchedule(tab.upcomingSchedules);
      news.show(tab);
    },
  });
  byId("sections").hidden = false;
  draw(byId("connection"));
  if (client.persona.token) listen();

  // A subscription keeps the variables that it began with, so each filter needs a new one.
  function listen() {
    stream?.abort();
    stream = new AbortController();
    subscribe(client.persona, tabSubscription, news.variables(), {
      signal: AbortSignal.any([signal, stream.signal]),
      onState: showConnection,
      onData({ followingTabChanged: { sections, tab } }) {
        logTraffic("event", sections.length === sectionIds.length ? "the whole tab" : sections.join(" "), "pushed");
        view.refresh(news.readRest(tab));
        refreshViews({ except: view });
      },
    });
  }
}

function showConnection(isOpen) {
  const status = byId("connection");
  if (isOpen && status.textContent === say.reconnecting) clearError("action"); // the server is back
  status.classList.toggle("open", isOpen);
  draw(status, isOpen ? say.connected : say.reconnecting);
}
