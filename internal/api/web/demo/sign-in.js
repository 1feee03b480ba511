// What the phone shows in place of anything that needs a member.
import { h, icon } from "./dom.js";
import { say } from "./phrases.js";

/** Makes the login screen. */
export const signInNotice = (heading) => h("div.notice", {}, icon("heart"), h("h3", {}, heading), h("p", {}, say.howToSignIn));
