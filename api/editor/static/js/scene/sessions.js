// The scenes that this tab has worked on, and keeping their unstored edits when the page goes.
//
// The edits lie in the tab's own storage, where no other tab sends them too. A page that is closing moves them
// to the browser's, and the next page to start takes them from there.

import { requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, update } from "../state.js";
import { pause } from "../tasks.js";
import { mountFollowing } from "./following.js";
import { SCENE } from "./ledger.js";
import { Session } from "./session.js";

const PREFIX = "compositor-unsaved/";
const OPENING_MS = 10_000;
const KEPT_AS = PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Several tabs may have left edits to one scene. Each lot has a session to send it. @type {Set<Session>} */
const sessions = new Set();

const find = (/** @type {string} */ id) => [...sessions].find((session) => session.id === id);

/** @param {import("./outbox.js").Kept} kept */
function start(kept) {
  const session = new Session(kept, announce);
  sessions.add(session);
  return session;
}

/** @param {string} id */
export async function sessionOf(id) {
  const known = find(id);
  known?.outbox.refresh();
  const stored = known ? null : await requestJson("GET", scenePath(id), { patience: OPENING_MS });
  return find(id) ?? start({ stored, edits: [], sent: null });
}

/**
 * Resolves when this page and the service have the same version of a scene, or cannot come to.
 *
 * @param {Session} session
 */
export async function settle({ outbox }) {
  outbox.send();
  while (!outbox.isEmpty && !outbox.trouble && !outbox.isGone) await pause(50);
  await outbox.refresh();
}

/** For what the service makes from its own copy of a scene. @param {Session} session */
export async function requireStored(session) {
  await settle(session);
  if (!session.isStored) throw new Problem("The service does not have this version of the scene yet.");
}

/** Drops a deleted scene, with any edits to it. @param {string} id */
export function forget(id) {
  for (const session of sessions) if (session.id === id) sessions.delete(session);
  count();
}

/** @type {(session: Session, renames?: Map<string, string>) => void} */
function announce(session, renames) {
  count();
  if (session !== state.session) return;
  const selection = state.selection
    .map((id) => renames?.get(id) ?? id)
    .filter((id) => session.doc.layers.has(id));
  update({ doc: session.doc, ...(String(selection) === String(state.selection) ? {} : { selection }) });
}

function count() {
  const isUnsaved = (/** @type {Session} */ one) =>
    one.uploads || !one.outbox.isEmpty || (one.outbox.isGone && one === state.session);
  update({ unsaved: [...sessions].filter(isUnsaved) });
  keepIn(sessionStorage);
}

/** @param {Storage} storage */
function keepIn(storage) {
  const outboxes = [...sessions].map(({ outbox }) => outbox).filter(({ isEmpty }) => !isEmpty);
  storage.removeItem(KEPT_AS);
  try {
    if (outboxes.length) storage.setItem(KEPT_AS, JSON.stringify(outboxes));
  } catch {
    // The storage is full. The edits are still here, and the browser asks before it closes the page.
  }
}

/** Release 0.1 kept its edits by layer id. @type {(kept: Json) => import("./outbox.js").Kept} */
function upgraded(kept) {
  const keys = new Map();
  /** @type {(edit: Json) => Edit} */
  function byKey({ changes, renamed: [from, to] = [] }) {
    if (to) return [{ key: keys.set(to, keys.get(from) ?? from).get(to), name: "id", from, to }];
    return changes.map((/** @type {Json} */ one) => ({
      ...one,
      key: keys.get(one.owner) ?? one.owner ?? SCENE,
    }));
  }
  return { ...kept, edits: kept.edits.map(byKey), sent: null };
}

/** Sends what an earlier page left behind. */
function resume() {
  for (const storage of [sessionStorage, localStorage]) {
    for (const key of Object.keys(storage).filter((key) => key.startsWith(PREFIX))) {
      /** @type {import("./outbox.js").Kept[]} */
      const left = JSON.parse(storage.getItem(key) ?? "[]");
      storage.removeItem(key);
      for (const kept of left) start(kept.base ? kept : upgraded(kept)).outbox.send();
    }
  }
  count();
}

/** A box gives up its typing when it loses the focus. */
export const finishTyping = () => /** @type {HTMLElement | null} */ (document.activeElement)?.blur();

export function mountSessions() {
  resume();
  addEventListener("beforeunload", (event) => {
    finishTyping();
    if (state.unsaved.length) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    finishTyping();
    keepIn(localStorage);
    sessions.clear();
    count();
  });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  mountFollowing();
}
