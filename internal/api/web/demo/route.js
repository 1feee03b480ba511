// Where the phone is. Only the URL holds that, so the browser's Back, Forward and reload work.
// #/following/creator/2/post/1 is the following tab, under a creator's page, under a post. #/servers/2 is inside a server.

const screens = ["following", "characters", "servers"];
let listener = () => {};

/** Returns {screen, pages}, where the screen and each page are {kind, id}. A place without an id has "". */
export function route() {
  const [screen, ...pages] = [...location.hash.matchAll(/\/([a-z]+)(?:\/(\d+))?/g)].map(([, kind, id = ""]) => ({ kind, id }));
  return screens.includes(screen?.kind) ? { screen, pages } : { screen: { kind: screens[0], id: "" }, pages: [] };
}

/** Moves the phone to a screen and the pages over it, as a new entry of the browser's history. */
export function go(screen, pages = []) {
  const now = route();
  if (hashOf(screen, pages) !== hashOf(now.screen, now.pages)) history.pushState(null, "", hashOf(screen, pages));
  listener();
}

/** Calls show after each move, whether the page or the browser made it. */
export function onRoute(show) {
  listener = show;
  addEventListener("popstate", show);
}

const hashOf = (screen, pages) => `#${[screen, ...pages].map(({ kind, id }) => (id ? `/${kind}/${id}` : `/${kind}`)).join("")}`;
