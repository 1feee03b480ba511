// The people whom the demo lets a visitor be.
import { get } from "./http.js";

const fetchPersonas = async () => JSON.parse(await get("/demo/personas"));

/** {members, creators, services}: lists of {id, nickname, about, profileImageUrl, token}, once loadPersonas has run. */
export const personas = { members: [], creators: [], services: [] };

export const anonymous = { id: "anonymous", nickname: "Anonymous", about: "Sends no token." };

/** Fills `personas`. */
export async function loadPersonas() {
  Object.assign(personas, await fetchPersonas());
}

/** Gives every persona a new token in place, for when the old ones have expired or the demo was restarted. */
export async function renewTokens() {
  for (const [group, fresh] of Object.entries(await fetchPersonas())) {
    fresh.forEach(({ token }, index) => (personas[group][index].token = token));
  }
}
