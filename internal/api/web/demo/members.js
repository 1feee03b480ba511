// The choice of whose phone is shown.
import { byId, draw, h, icon, picture } from "./dom.js";
import { anonymous, personas } from "./personas.js";
import { save, saved } from "./saved.js";

/** Draws the choice, and calls onPick with the member who is picked now and with each later one. */
export function startMembers(onPick) {
  const everybody = [...personas.members, anonymous];
  const first = everybody.find(({ id }) => id === saved.member) ?? everybody[0];

  function pick(persona) {
    draw(byId("member-about"), persona.about);
    onPick(persona);
  }

  function option(persona) {
    const onchange = () => {
      save({ member: persona.id, server: null, pages: [] });
      pick(persona);
    };
    return h(
      "label",
      {},
      h("input", { type: "radio", name: "member", autocomplete: "off", checked: persona === first, onchange }),
      picture("avatar", persona.profileImageUrl) ?? h("span.avatar", {}, icon("person")),
      persona.nickname,
    );
  }

  draw(byId("members"), everybody.map(option));
  pick(first);
}
