// Starts the page, and starts the phone afresh for each member or language that is picked.
import { startAccounts } from "./accounts.js";
import { connect } from "./api.js";
import { openCharacters } from "./characters.js";
import { creatorPage } from "./creator.js";
import { byId, draw } from "./dom.js";
import { openFollowing } from "./following.js";
import { audioPage, livePage, photoPage, postPage } from "./items.js";
import { startLanguages } from "./language.js";
import { startMembers } from "./members.js";
import { openNotifications } from "./notifications.js";
import { showPages, startPages } from "./pages.js";
import { loadPersonas, onPersonasChange } from "./personas.js";
import { openRelations } from "./relations.js";
import { onRoute } from "./route.js";
import { schedulePage } from "./schedule.js";
import { showScreen } from "./screens.js";
import { openServers } from "./servers.js";
import { startStudio } from "./studio.js";
import { startTakedowns } from "./takedowns.js";
import { openView, refreshViews } from "./views.js";
import { wordsPage } from "./words.js";

const pageKinds = { creator: creatorPage, post: postPage, audio: audioPage, photo: photoPage, live: livePage, schedule: schedulePage, words: wordsPage };
let session, member;

function viewAs(persona) {
  member = persona;
  session?.abort();
  session = new AbortController();
  const client = connect(persona);
  startPages(client, session.signal, pageKinds);
  for (const open of [openFollowing, openCharacters, openServers, openRelations, openNotifications]) open(client, session.signal);
}

startLanguages(() => {
  showScreen();
  if (member) viewAs(member); // a socket keeps the language that it was opened with
});
showScreen();
onRoute(() => {
  showScreen();
  showPages();
  refreshViews();
});

// The rest starts when the personas come. As a view, they are asked for until they do, and again whenever the page is read again.
const people = openView(["member-status"], { load: loadPersonas, show: () => draw(byId("member-status")) });
startAccounts();
startTakedowns();
onPersonasChange(() => refreshViews({ except: people }));
startMembers(viewAs);
startStudio();
