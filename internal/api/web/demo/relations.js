// What a member can change about what they see: follows, bells, mutes, blocks and the adult preference.
import { change } from "./actions.js";
import { bellButton } from "./bell.js";
import { byId, draw, h, icon, picture, placeholder } from "./dom.js";
import { personas } from "./personas.js";
import { openView } from "./views.js";

const relationsQuery = `query Relations {
  viewer {
    adultContentVisible
    canViewAdultContent
    following(first: 100) { nodes { id notificationLevel } }
    mutedCreators(first: 100) { nodes { id } }
    blockedMembers(first: 100) { nodes { id nickname profileImageUrl } }
  }
}`;

const mutation = (name, field, type = "ID!") => `mutation ${name}($value: ${type}) { ${field} { userErrors { message } } }`;
const setAdult = mutation("SetAdult", "contentPreferenceUpdate(adultContentVisible: $value)", "Boolean!");
const fields = {
  Follow: "creatorFollow(creatorId: $value)",
  Unfollow: "creatorUnfollow(creatorId: $value)",
  Mute: "creatorMute(creatorId: $value)",
  Unmute: "creatorUnmute(creatorId: $value)",
  Block: "memberBlock(memberId: $value)",
  Unblock: "memberUnblock(memberId: $value)",
};

const whyChatsStay = "Chats stay after a block, because they are the member's own history. Lives, schedules, news and characters go.";

/** Shows the member's controls until the signal aborts. */
export function openRelations(client, signal) {
  openView(["relations", "preference"], {
    signal,
    load: () => client.query(relationsQuery),
    show({ viewer }) {
      draw(byId("preference"), viewer && adultSwitch(client, viewer));
      draw(byId("relations"), viewer ? rows(client, viewer) : h("li", {}, placeholder("Pick a member to follow, mute or block creators.")));
    },
  });
}

function adultSwitch(client, { adultContentVisible, canViewAdultContent }) {
  const onclick = (event) => {
    event.preventDefault(); // the switch moves when the server says that it has
    change(client, setAdult, { value: !adultContentVisible });
  };
  return [
    h("label.switch", {}, "Show adult content", h("input", { type: "checkbox", role: "switch", checked: adultContentVisible, onclick })),
    adultContentVisible && !canViewAdultContent && h("p.hint", {}, "Still hidden: in Korea it needs a verified identity."),
  ];
}

/** Lists the demo's creators, and then anyone else who is blocked, such as a character. */
function rows(client, { following, mutedCreators, blockedMembers }) {
  const isAmong = (members, { id }) => members.some((member) => member.id === id);
  const row = (member, ...buttons) =>
    h("li", { "data-key": member.id }, picture("avatar", member.profileImageUrl), h("span.clip", {}, member.nickname), buttons);

  function creatorRow(creator) {
    const [isFollowed, isMuted, isBlocked] = [following, mutedCreators, blockedMembers].map(({ nodes }) => isAmong(nodes, creator));
    return row(
      creator,
      followButton(client, creator, isFollowed, isBlocked),
      bellButton(client, creator, following.nodes.find(({ id }) => id === creator.id)?.notificationLevel),
      toggle(client, creator, { kind: "mute", verb: isMuted ? "Unmute" : "Mute", isOn: isMuted, disabled: isBlocked }, icon("mute")),
      blockButton(client, creator, isBlocked),
    );
  }

  const others = blockedMembers.nodes.filter((member) => !isAmong(personas.creators, member));
  return [
    ...personas.creators.map(creatorRow),
    ...others.map((member) => row(member, blockButton(client, member, true))),
    blockedMembers.nodes.length > 0 && h("li.hint", {}, whyChatsStay),
  ];
}

/** Makes the button that follows or unfollows a creator. */
export function followButton(client, creator, isFollowed, isBlocked) {
  const verb = isFollowed ? "Unfollow" : "Follow";
  return toggle(client, creator, { kind: "follow", verb, isOn: isFollowed, disabled: isBlocked }, isBlocked ? "Blocked" : verb);
}

/** Makes the button that blocks or unblocks a member. */
export const blockButton = (client, member, isBlocked) =>
  toggle(client, member, { kind: "block", verb: isBlocked ? "Unblock" : "Block", isOn: isBlocked }, icon("block"));

function toggle(client, { id, nickname }, { kind, verb, isOn, disabled }, content) {
  const onclick = () => change(client, mutation(verb, fields[verb]), { value: id });
  return h(`button.icon-button.${kind}`, { "aria-label": `${verb} ${nickname}`, title: verb, "data-on": isOn, disabled, onclick }, content);
}
