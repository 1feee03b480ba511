// The back office's controls for suspending, restoring and erasing a member or a creator.
import { byId, draw, h } from "./dom.js";
import { changeAsService } from "./office.js";
import { onPersonasChange, personas } from "./personas.js";

const setActive = (name, isActive) => `mutation ${name}($id: ID!) { memberUpsert(id: $id, input: {isActive: ${isActive}}) { userErrors { message } } }`;
const erase = "mutation Erase($id: ID!) { memberErase(id: $id) { userErrors { message } } }";

const choice = byId("account");

/** Returns the persona that the back office has picked, if there is one. */
export const pickedAccount = () => [...personas.members, ...personas.creators].find(({ id }) => id === choice.value);

/** Keeps the controls current with the personas. */
export function startAccounts() {
  choice.addEventListener("change", drawButtons);
  onPersonasChange(() => {
    const picked = choice.options.length > 0 ? choice.value : personas.creators[0]?.id;
    const option = ({ id, nickname, isActive }) => h("option", { value: id, "data-key": id }, nickname, !isActive && " (suspended)");
    draw(
      choice,
      h("option", { value: "" }, "Pick a member or a creator"),
      h("optgroup", { label: "Members" }, personas.members.map(option)),
      h("optgroup", { label: "Creators" }, personas.creators.map(option)),
    );
    choice.value = picked;
    if (!pickedAccount()) choice.value = ""; // after an erasure, the buttons must not pass to the next person
    drawButtons();
  });
}

function drawButtons() {
  const { id, nickname, isActive } = pickedAccount() ?? { isActive: true };
  const button = (verb, onclick) => h("button.button", { "aria-label": id && `${verb} ${nickname}`, disabled: !id, onclick }, verb);
  const verb = isActive ? "Suspend" : "Restore";
  draw(
    byId("account-actions"),
    button(verb, () => changeAsService(setActive(verb, !isActive), { id })),
    button("Erase", () => confirm(`Erase ${nickname} for good? Only a restart of the demo brings them back.`) && changeAsService(erase, { id })),
  );
}
