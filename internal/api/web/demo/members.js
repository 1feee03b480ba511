// The choice of whose phone is shown.
import { byId, draw, h, icon, picture } from "./dom.js";
import { anonymous, onPersonasChange, personas } from "./personas.js";
import { go, route } from "./route.js";
import { save, saved } from "./saved.js";

/** Draws the choice once the personas have come, and calls onSignIn with each persona whom the phone is to act as. */
export function startMembers(onSignIn) {
  let signedIn;

  // A member who is suspended stays picked, and so is signed in again when they are restored. One who is erased is replaced by nobody.
  function show() {
    const everybody = [...personas.members, anonymous];
    const picked = everybody.find(({ id }) => id === (saved.member ?? everybody[0].id)) ?? anonymous;
    save({ member: picked.id });
    draw(byId("members"), everybody.map((persona) => option(persona, persona === picked)));
    draw(byId("member-about"), isSuspended(picked) ? "Suspended, and so signed out until the back office restores them." : picked.about);
    const persona = picked.isActive ? picked : anonymous;
    if (persona !== signedIn) onSignIn((signedIn = persona));
  }

  function option(persona, checked) {
    const onchange = () => {
      save({ member: persona.id });
      go({ kind: route().screen.kind });
      show();
    };
    return h(
      "label",
      { "data-key": persona.id, "data-suspended": isSuspended(persona) },
      h("input", { type: "radio", name: "member", autocomplete: "off", checked, onchange }),
      picture("avatar", persona.profileImageUrl) ?? h("span.avatar", {}, icon("person")),
      persona.nickname,
    );
  }

  onPersonasChange(show);
}

const isSuspended = (persona) => persona !== anonymous && !persona.isActive;
