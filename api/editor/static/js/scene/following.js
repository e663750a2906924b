// Keeps the open scene up with what others store.
//
// A browser has six connections to a host for all its tabs. So only the tab that was used last holds its stream
// of revisions open. Others that are in view look in now and then, and hidden ones wait until they are shown.

import { events, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, watch } from "../state.js";
import { backoff, pause } from "../tasks.js";

const LOOKING_IN_MS = 2000;

const tabs = new BroadcastChannel("compositor-following");
let following = new AbortController();
/** The last that was heard and not yet acted on. @type {{session: Session, latest: Fields} | null} */
let news = null;

/** Waiting edits meet the other revision by themselves, and a gesture must end on the layers that it began on. */
function catchUp() {
  if (!news?.session.outbox.isEmpty || state.preview) return;
  const [{ outbox }, { revision = Infinity, name }] = [news.session, news.latest];
  news = null;
  if (revision > outbox.stored.revision || name !== outbox.stored.name) outbox.refresh();
}

/** @param {boolean} staysOpen */
async function follow(staysOpen) {
  following.abort();
  following = new AbortController();
  const [{ signal }, { session }] = [following, state];
  if (!session || document.hidden) return;
  if (staysOpen) tabs.postMessage(null);
  /** @param {Fields} latest Empty for a scene that has been deleted. */
  const hear = (latest) => {
    news = { session, latest };
    catchUp();
  };
  for (let failures = 0; !signal.aborted && !session.outbox.isGone; ) {
    try {
      for await (const latest of events(scenePath(session.id, "events"), signal)) {
        failures = 0;
        hear(latest);
        if (!staysOpen) break;
      }
    } catch (error) {
      if (Problem.caught(error).document.status === 404) hear({});
    }
    await pause(Math.max(backoff(++failures), staysOpen ? 0 : LOOKING_IN_MS));
  }
}

export function mountFollowing() {
  const lead = () => follow(true);
  tabs.onmessage = () => follow(false);
  watch(["session"], lead);
  addEventListener("focus", lead);
  document.addEventListener("visibilitychange", lead);
  watch(["unsaved", "preview"], catchUp);
}
