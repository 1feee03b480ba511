// The following tab: read by one query, and kept current by a subscription.
import { byId, draw, h, icon } from "./dom.js";
import { clearError } from "./errors.js";
import { newsFields, openNews } from "./news.js";
import { drawSchedule, scheduleFields } from "./schedule.js";
import { subscribe } from "./stream.js";
import { drawStrips } from "./strips.js";
import { logTraffic } from "./traffic.js";
import { openView, refreshViews } from "./views.js";

const tabFields = `{
  isLoginRequired
  followingCreators { id nickname profileImageUrl isMuted }
  onAirLives { id title startedAt creator { id nickname profileImageUrl } }
  recentChats { id chatType targetName targetImageUrl lastMessage lastMessageAt }
  monthlySchedules ${scheduleFields}
  recentNews ${newsFields}
}`;
const tabQuery = `query FollowingTab { followingTab ${tabFields} }`;
const tabSubscription = `subscription { followingTabChanged { sections tab ${tabFields} } }`;
const sectionIds = ["followingCreators", "onAirLives", "recentChats", "monthlySchedules", "recentNews"];
const reconnecting = "Reconnecting…";

/** Shows the client's tab until the signal aborts. */
export function openFollowing(client, signal) {
  const view = openView(["tab-notice", ...sectionIds], {
    signal,
    load: async () => (await client.query(tabQuery, {}, { allowPartial: true })).followingTab,
    isIncomplete: (tab) => sectionIds.some((id) => tab[id] === null),
    show(tab) {
      draw(byId("tab-notice"), tab.isLoginRequired && signInNotice());
      byId("sections").hidden = tab.isLoginRequired;
      drawStrips(tab);
      drawSchedule(tab.monthlySchedules);
      showNews(tab.recentNews);
    },
  });
  byId("sections").hidden = false;
  const showNews = openNews(client, signal);

  draw(byId("connection"));
  if (!client.persona.token) return;
  subscribe(client.persona, tabSubscription, {
    signal,
    onState: showConnection,
    onData({ followingTabChanged: { sections, tab } }) {
      logTraffic("event", sections.length === sectionIds.length ? "the whole tab" : sections.join(" "), "pushed");
      view.refresh(tab);
      refreshViews({ except: view });
    },
  });
}

const signInNotice = () =>
  h(
    "div.notice",
    {},
    icon("heart"),
    h("h3", {}, "Sign in to see who you follow"),
    h("p", {}, "Without a token the answer is ", h("code", {}, "isLoginRequired"), " and five empty lists."),
  );

function showConnection(isOpen) {
  const status = byId("connection");
  if (isOpen && status.textContent === reconnecting) clearError("action"); // the server is back
  status.classList.toggle("open", isOpen);
  draw(status, isOpen ? "Live updates" : reconnecting);
}
