// The community screen: a server opens on the channel that the member last visited there.
import { change } from "./actions.js";
import { readPages } from "./api.js";
import { byId, draw, h, icon, listOrReason, picture, placeholder } from "./dom.js";
import { messageFields, messageList } from "./messages.js";
import { say } from "./phrases.js";
import { go, route } from "./route.js";
import { signInNotice } from "./sign-in.js";
import { openView } from "./views.js";

const serversQuery = "query Servers { viewer { servers { nodes { id name imageUrl lastChannel { name } } } } }";
const enterQuery = `query EnterServer($id: ID!, $after: String) {
  server(id: $id) {
    name
    channels { id name type }
    lastChannel { id type messages(after: $after) { nodes ${messageFields} pageInfo { hasNextPage endCursor } } }
  }
}`;
const visitMutation = "mutation VisitChannel($id: ID!) { channelVisit(channelId: $id) { userErrors { message } } }";

const channelIcons = { CHAT: "hash", VOICE: "voice", FORUM: "forum" };

/** Shows the client's servers, or the one that the member has entered, until the signal aborts. */
export function openServers(client, signal) {
  let [entered, pages] = ["", 1];

  async function readServer(id) {
    let server;
    const messages = await readPages(pages, async (after) => {
      ({ server } = await client.query(enterQuery, { id, after }));
      return server?.lastChannel?.messages;
    });
    return { isInside: true, server, messages };
  }

  const view = openView(["servers"], {
    signal,
    load() {
      const id = client.persona.token && route().screen.id;
      if (id !== entered) [entered, pages] = [id, 1];
      return id ? readServer(id) : client.query(serversQuery);
    },
    isIncomplete: ({ isInside, server }) => isInside && !server?.lastChannel,
    show: (place) => draw(byId("servers"), place.isInside ? serverScreen(place, controls) : serverList(place.viewer, controls)),
  });

  const controls = {
    enter: (id) => go({ kind: "servers", id }),
    leave: () => go({ kind: "servers" }),
    visit(id) {
      pages = 1;
      change(client, visitMutation, { id }, view.refresh);
    },
    earlier() {
      pages++;
      view.refresh();
    },
  };
}

function serverList(viewer, { enter }) {
  if (!viewer) return signInNotice(say.signInForServers);
  const item = ({ id, name, imageUrl, lastChannel }) =>
    h(
      "li",
      { "data-key": id },
      h(
        "button.card",
        { onclick: () => enter(id) },
        picture("cover", imageUrl),
        h("span.lines", {}, h("b", {}, name), h("small", {}, lastChannel ? say.opensOn(lastChannel.name) : say.hasNoChannel)),
      ),
    );
  return [
    h("p.hint", {}, say.aboutServers),
    listOrReason(viewer.servers.nodes, say.noServers, (servers) => h("ul", {}, servers.map(item))),
  ];
}

function serverScreen({ server, messages }, { leave, visit, earlier }) {
  const back = h("button", { "aria-label": say.allServers, onclick: leave }, icon("back"));
  const header = h("header", {}, back, h("h3", {}, server?.name ?? say.allServers));
  if (!server) return [header, placeholder(say.notInServer)];
  const { channels, lastChannel } = server;
  if (!lastChannel) return [header, placeholder(say.noChannels)];

  const channelItem = ({ id, name, type }) =>
    h("button", { "aria-current": id === lastChannel.id, "data-key": id, onclick: () => visit(id) }, icon(channelIcons[type]), name);
  return [
    header,
    h("nav.strip", { "aria-label": say.channels }, channels.map(channelItem)),
    lastChannel.messages
      ? messageList(lastChannel.id, messages, earlier)
      : placeholder(lastChannel.type === "VOICE" ? say.voiceChannel : say.forumChannel),
  ];
}
