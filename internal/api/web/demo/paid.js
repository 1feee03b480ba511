// Paid posts. The server sends no text or picture of one until the back office has recorded its purchase.
import { h, icon } from "./dom.js";
import { counted } from "./format.js";
import { changeAsService } from "./office.js";

const updateAccess = `mutation UpdateAccess($postId: ID!, $memberId: ID!, $isGranted: Boolean!) {
  postAccessUpdate(postId: $postId, memberId: $memberId, isGranted: $isGranted) { userErrors { message } }
}`;

const setAccess = (client, post, isGranted) => () => changeAsService(updateAccess, { postId: post.id, memberId: client.persona.id, isGranted });

/** Makes what stands for a locked post in a list. */
export const lockedNote = () => h("p.locked", {}, icon("lock"), "A paid post");

/** Makes what stands for a locked post on its page. */
export const paywall = (client, post) =>
  h(
    "div.paywall",
    {},
    icon("lock"),
    h("p", {}, "Its text and picture stay on the server until it is bought."),
    h("button.button.primary", { onclick: setAccess(client, post, true) }, `Unlock for ${counted(post.price, "coin")}`),
    h("small", {}, "The coins are make-believe."),
  );

/** Makes the button that locks a post to the member again. */
export const refundButton = (client, post) => h("button.button", { "data-key": "refund", onclick: setAccess(client, post, false) }, "Refund");
