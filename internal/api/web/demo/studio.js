// The form for publishing as a creator. The tab learns of it only through its subscription.
import { act } from "./actions.js";
import { connect } from "./api.js";
import { byId, draw, h } from "./dom.js";
import { kinds } from "./kinds.js";
import { openLives } from "./lives.js";
import { activeCreators, anonymous, onPersonasChange } from "./personas.js";
import { save, saved } from "./saved.js";
import { showSection } from "./screens.js";

const form = byId("studio");
const { creator, kind, text, send } = form.elements;
let lives, choice;

/** Makes the form work, with the draft that it last held. */
export function startStudio() {
  for (const [name, value] of Object.entries(saved.draft ?? {})) {
    const field = form.elements[name];
    field[field.type === "checkbox" ? "checked" : "value"] = value;
  }
  onPersonasChange(drawCreators);

  form.oninput = ({ target }) => {
    saveDraft();
    if (["creator", "kind"].includes(target.name)) showChoice();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const [client, draft] = [creatorClient(), saveDraft()];
    act(JSON.stringify(draft), () => publish(client, draft), () => lives.isShown() && lives.refresh());
  };
}

const pickedCreator = (id) => activeCreators().find((persona) => persona.id === id);
const creatorClient = () => connect(pickedCreator(creator.value) ?? anonymous);

// When the picked creator is suspended or erased, nobody is picked, so that a draft is not published as somebody else's.
function drawCreators() {
  const picked = creator.options.length > 0 ? creator.value : (saved.draft?.creator ?? activeCreators()[0]?.id);
  const option = ({ id, nickname }) => h("option", { value: id, "data-key": id }, nickname);
  draw(creator, h("option", { value: "" }, "Pick a creator"), activeCreators().map(option));
  creator.value = pickedCreator(picked)?.id ?? "";
  showChoice();
}

function saveDraft() {
  save({ draft: Object.fromEntries(new FormData(form)) });
  return saved.draft;
}

/** Fits the form to the creator and the kind that are picked. */
function showChoice() {
  text.placeholder = kinds[kind.value].prompt;
  send.textContent = kinds[kind.value].action;
  for (const option of form.querySelectorAll("[data-kinds]")) option.hidden = !option.dataset.kinds.includes(kind.value);
  byId("lives").hidden = kind.value !== "live";
  choice?.abort();
  choice = new AbortController();
  lives = openLives(creatorClient(), choice.signal);
}

/** Returns the same key for the same draft until that is known to be published, so a lost answer causes no duplicate. */
function idempotencyKeyOf(draft) {
  const content = JSON.stringify(draft);
  if (saved.attempt?.content !== content) save({ attempt: { content, key: crypto.randomUUID() } });
  return saved.attempt.key;
}

async function publish(client, draft) {
  draw(byId("outcome"));
  await kinds[draft.kind].publish(client, draft, { isAdult: Boolean(draft.adult), idempotencyKey: idempotencyKeyOf(draft) });
  save({ attempt: null });
  if (text.value === draft.text) text.value = "";
  saveDraft();

  // The phone on the page may rightly show nothing, so say who gets it and when.
  const isTimed = draft.kind === "audio" && Boolean(draft.later);
  const audience = draft.adult ? "followers who may see adult content" : "followers";
  draw(byId("outcome"), `Sent to ${client.persona.nickname}'s ${audience}.`, isTimed && " It is in their schedule now, and in their news in 10 seconds.");
  showSection(isTimed ? "upcomingSchedules" : kinds[draft.kind].section);
}
