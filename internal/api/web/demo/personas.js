// The people whom the demo lets a visitor be. The back office may suspend or erase any of them while the page is open.
import { get } from "./http.js";

/** {members, creators, services}: lists of {id, nickname, about, profileImageUrl, isActive, token}, once loadPersonas has run. */
export const personas = { members: [], creators: [], services: [] };

export const anonymous = { id: "anonymous", nickname: "Anonymous", about: "Sends no token." };

/** Returns the creators who are not suspended. */
export const activeCreators = () => personas.creators.filter(({ isActive }) => isActive);

const listeners = [];
let [reads, lastApplied] = [0, 0];

/** Calls the listener when the personas first come, and whenever one of them is suspended, restored, renamed or erased. */
export const onPersonasChange = (listener) => listeners.push(listener);

/** Brings `personas` up to date. Each keeps its object and gets a new token, since the old may have expired. */
export async function loadPersonas() {
  const read = ++reads;
  const fresh = JSON.parse(await get("/demo/personas"));
  if (read < lastApplied) return;
  lastApplied = read;

  const before = withoutTokens();
  for (const [group, known] of Object.entries(personas)) {
    personas[group] = fresh[group].map((persona) => Object.assign(known.find(({ id }) => id === persona.id) ?? {}, persona));
  }
  if (withoutTokens() !== before) for (const listener of listeners) listener();
}

const withoutTokens = () => JSON.stringify(personas, (key, value) => (key === "token" ? undefined : value));
