// Paid posts. The server sends no text or picture of one until the back office has recorded its purchase.
import { h, icon } from "./dom.js";
import { changeAsService } from "./office.js";
import { say } from "./phrases.js";

const updateAccess = `mutation UpdateAccess($postId: ID!, $memberId: ID!, $isGranted: Boolean!) {
  postAccessUpdate(postId: $postId, memberId: $memberId, isGranted: $isGranted) { userErrors { message } }
}`;

const setAccess = (client, post, isGranted) => () => changeAsService(updateAccess, { postId: post.id, memberId: client.persona.id, isGranted });

/** Makes what stands for a locked post in a list. */
export const lockedNote = () => h("p.locked", {}, icon("lock"), say.paidPost);

/** Makes what stands for a locked post on its page. */
export const paywall = (client, post) =>
  h(
    "div.paywall",
    {},
    icon("lock"),
    h("p", {}, say.aboutPaidPost),
    h("button.button.primary", { onclick: setAccess(client, post, true) }, say.unlockFor(post.price)),
    h("small", {}, say.aboutCoins),
  );

/** Makes the button that locks a post to the member again. */
export const refundButton = (client, post) => h("button.button", { "data-key": "refund", onclick: setAccess(client, post, false) }, say.refund);
