// The star that makes a creator a favourite.
import { change } from "./actions.js";
import { h, icon } from "./dom.js";
import { say } from "./phrases.js";

const setFavorite = `mutation SetFavorite($id: ID!, $isFavorite: Boolean!) {
  creatorFavoriteUpdate(creatorId: $id, isFavorite: $isFavorite) { userErrors { message } }
}`;

/** Makes the star. Only a followed creator can become a favourite, but a favourite stays one after an unfollow. */
export function starButton(client, { id, nickname, isFavorite, isFollowed }) {
  const onclick = () => change(client, setFavorite, { id, isFavorite: !isFavorite });
  const state = { "aria-pressed": String(isFavorite), disabled: !isFollowed && !isFavorite };
  return h("button.icon-button.star", { "aria-label": say.doTo(say.favorite, nickname), title: say.favorite, ...state, onclick }, icon("star"));
}
