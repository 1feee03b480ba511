// The phone's notifications. The server's webhook goes to the demo's own push sender, which the phone asks each second.
// A push only names an item. The banner's words come from the member's tab, so they are in the phone's language,
// and there is no banner for what has been taken down or hidden since.
import { byId, draw, h, icon } from "./dom.js";
import { get } from "./http.js";
import { newsTypes } from "./news-types.js";
import { opener } from "./pages.js";
import { say } from "./phrases.js";
import { logTraffic } from "./traffic.js";
import { openView } from "./views.js";

const askEvery = 1000;
const showFor = 8000;
const bannerQuery = `query Banner {
  followingTab {
    onAirLives { id title creator { nickname } }
    news(first: 100) { nodes { id type targetId title body creator { nickname } } }
  }
}`;

// By member, when the last push that they got came. So a member who is picked is told what came while they were away.
const toldUntil = new Map();

/** Shows what the client's member is sent, until the signal aborts. */
export async function openNotifications(client, signal) {
  let [pushes, hiding] = [[], null];
  const view = openView(["notification"], { signal, load, show });
  signal.addEventListener("abort", () => clearTimeout(hiding));

  async function load() {
    const candidates = pushes;
    if (candidates.length === 0) return null;
    const { followingTab } = await client.query(bannerQuery);
    return candidates.map((push) => contentOf(push, followingTab)).findLast(Boolean);
  }

  function show(content) {
    const isNew = content && content.push !== pushes.find(({ isShown }) => isShown);
    pushes = content ? [Object.assign(content.push, { isShown: true })] : [];
    draw(byId("notification"), content && banner(content, hide));
    if (isNew) hideLater();
  }

  function hideLater() {
    clearTimeout(hiding);
    hiding = setTimeout(() => (byId("notification").querySelector(".push:is(:hover, :focus-within)") ? hideLater() : hide()), showFor);
  }

  function hide() {
    pushes = pushes.filter(({ isShown }) => !isShown);
    view.refresh();
  }

  while (client.persona.token && !signal.aborted) {
    const fresh = await newPushes(client.persona, signal);
    if (fresh.length > 0) {
      pushes = [...pushes, ...fresh];
      view.refresh();
    }
    await new Promise((resolve) => setTimeout(resolve, askEvery));
  }
}

async function newPushes({ id, token }, signal) {
  // The other parts of the page report an outage, and renew the tokens.
  const all = await get("/demo/notifications", { Authorization: `Bearer ${token}` }).then(JSON.parse, () => []);
  if (signal.aborted) return [];
  const fresh = all.filter(({ receivedAt }) => Date.parse(receivedAt) > (toldUntil.get(id) ?? performance.timeOrigin));
  for (const { type, receivedAt } of fresh) {
    toldUntil.set(id, Date.parse(receivedAt));
    logTraffic("webhook", type, "signed");
  }
  return fresh;
}

/** Returns what a push's banner says and opens, or nothing if its item is not in the tab. */
function contentOf(push, { onAirLives, news }) {
  const live = onAirLives.find(({ id }) => `LIVE:${id}` === push.id);
  if (live) return { push, heading: say.isOnAir(live.creator.nickname), text: live.title, page: "live", targetId: live.id };
  const item = news.nodes.find(({ id }) => id === push.id);
  if (!item) return null;
  const { type, targetId, title, body, creator } = item;
  const text = [title !== creator.nickname && title, body].filter(Boolean).join(": ");
  return { push, heading: creator.nickname, text: text || say.newPost, page: newsTypes[type].page, targetId };
}

const banner = ({ push, heading, text, page, targetId }, onclick) =>
  h(
    "div.push",
    { "data-key": push.id, onclick },
    h("img", { src: "/demo/logo.svg", alt: "" }),
    h(
      "div.lines",
      {},
      h("div.byline", {}, h("b.clip", {}, heading), push.count > 1 && h("small", {}, say.andMore(push.count - 1))),
      h("span.clip", {}, text),
    ),
    opener(say.theNotification, page, targetId),
    h("button.icon-button", { "aria-label": say.closeNotification }, icon("close")),
  );
