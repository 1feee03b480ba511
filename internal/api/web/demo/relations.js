// What a member can change about what they see: follows, bells, mutes, blocks and the adult preference.
import { change } from "./actions.js";
import { bellButton } from "./bell.js";
import { byId, draw, h, icon, picture, placeholder } from "./dom.js";
import { activeCreators, personas } from "./personas.js";
import { en } from "./phrases-en.js";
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

/** Lists the demo's active creators, and then anyone else who is blocked, such as a character. */
function rows(client, { following, mutedCreators, blockedMembers }) {
  const isAmong = (members, { id }) => members.some((member) => member.id === id);
  const row = (member, ...buttons) =>
    h("li", { "data-key": member.id }, picture("avatar", member.profileImageUrl), h("span.clip", {}, member.nickname), buttons);

  function creatorRow(creator) {
    const [isFollowed, isMuted, isBlocked] = [following, mutedCreators, blockedMembers].map(({ nodes }) => isAmong(nodes, creator));
    return row(
      creator,
      followButton(client, creator, isFollowed, en, isBlocked),
      bellButton(client, creator, following.nodes.find(({ id }) => id === creator.id)?.notificationLevel),
      muteButton(client, creator, isMuted, isBlocked),
      blockButton(client, creator, isBlocked, en),
    );
  }

  const others = blockedMembers.nodes.filter((member) => !isAmong(personas.creators, member));
  return [
    ...activeCreators().map(creatorRow),
    ...others.map((member) => row(member, blockButton(client, member, true, en))),
    blockedMembers.nodes.length > 0 && h("li.hint", {}, whyChatsStay),
  ];
}

/** Makes the button that follows or unfollows a creator, in the words of the desk or of the phone. */
export function followButton(client, creator, isFollowed, words, isBlocked) {
  const [name, verb] = isFollowed ? ["Unfollow", words.unfollow] : ["Follow", words.follow];
  return toggle(client, creator, words, { kind: "follow", name, verb, isOn: isFollowed, disabled: isBlocked }, isBlocked ? "Blocked" : verb);
}

/** Makes the button that blocks or unblocks a member, in the words of the desk or of the phone. */
export function blockButton(client, member, isBlocked, words) {
  const [name, verb] = isBlocked ? ["Unblock", words.unblock] : ["Block", words.block];
  return toggle(client, member, words, { kind: "block", name, verb, isOn: isBlocked }, icon("block"));
}

function muteButton(client, creator, isMuted, isBlocked) {
  const name = isMuted ? "Unmute" : "Mute";
  return toggle(client, creator, en, { kind: "mute", name, verb: name, isOn: isMuted, disabled: isBlocked }, icon("mute"));
}

function toggle(client, { id, nickname }, words, { kind, name, verb, isOn, disabled }, content) {
  const onclick = () => change(client, mutation(name, fields[name]), { value: id });
  return h(`button.icon-button.${kind}`, { "aria-label": words.doTo(verb, nickname), title: verb, "data-on": isOn, disabled, onclick }, content);
}
