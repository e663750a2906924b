// Each scene has its own URL. `/` leads to the one that this browser had open last, or else to a new sample.

import { shelve } from "./files/shelf.js";
import { notify } from "./notices.js";
import { remember } from "./preferences.js";
import { finishTyping, forget, sessionOf } from "./scene/sessions.js";
import { persist, requestJson } from "./service/http.js";
import { Problem } from "./service/problem.js";
import { state, update } from "./state.js";
import { awaited, idle } from "./turns.js";

/** @typedef {"pushState" | "replaceState"} Entry */

const LAST_SCENE = "compositor-scene";

/** Counts visits, so that a slow one cannot overtake a later one. */
let visits = 0;

/** @param {string} id */
export const pageOf = (id) => `/scenes/${encodeURIComponent(id)}`;

/** @param {Session | null} session */
function show(session) {
  if (session === state.session) return;
  update({
    session,
    doc: session?.doc ?? null,
    selection: [],
    hovered: null,
    focusing: false,
    preview: null,
    pictureProblem: "",
  });
  localStorage.setItem(LAST_SCENE, session?.id ?? "");
}

/** @type {(id: string, entry?: Entry) => Promise<void>} */
export async function visit(id, entry = "pushState") {
  const mine = ++visits;
  const session = await awaited(persist(async () => mine === visits && sessionOf(id)));
  if (!session) return;
  session.measure();
  await idle();
  if (mine !== visits) return;
  if (session !== state.session) finishTyping();
  show(session);
  if (location.pathname !== pageOf(id)) history[entry](null, "", pageOf(id));
}

/**
 * Stores a new scene and opens it.
 * @type {(call: import("./service/http.js").Call, entry?: Entry) => Promise<Session>}
 */
export async function create(call, entry) {
  const { id } = await awaited(requestJson("POST", "/v1/scenes", call));
  await visit(id, entry);
  return sessionOf(id);
}

/** @param {Entry} [entry] */
export async function createSample(entry, name = "Sample") {
  const read = async (/** @type {string} */ name) => (await fetch(`/editor/sample/${name}`)).blob();
  const scene = await (await read("scene.json")).text();
  const form = new FormData();
  form.append("scene", scene);
  for (const name of new Set(scene.match(/\w+\.svg/g))) form.append("file", await read(name), name);
  await create({ file: form, query: { name } }, entry);
}

/** Lets go of a scene that has been deleted. @param {string} id */
export async function leave(id) {
  await idle();
  if (state.session?.id === id) {
    show(null);
    history.replaceState(null, "", "/");
  }
  forget(id);
  for (const kind of ["behind", "sizes", "job"]) remember(`${kind}/${id}`, null);
  shelve(`table/${id}`, null);
}

/** Stores what is left here of a scene that was deleted elsewhere. @param {Session} gone */
export async function revive(gone) {
  finishTyping();
  await create(
    { json: gone.doc.scene, query: { name: gone.name } },
    gone === state.session ? "replaceState" : "pushState",
  );
  await leave(gone.id);
}

async function followAddress() {
  const named = location.pathname.match(/^\/scenes\/(.+)/)?.[1];
  const id = named ?? localStorage.getItem(LAST_SCENE);
  if (!id) return createSample("replaceState");
  try {
    await visit(id, "replaceState");
  } catch (error) {
    if (Problem.caught(error).document.status !== 404) throw error;
    finishTyping();
    show(null);
    history.replaceState(null, "", "/");
    if (named) notify({ text: "There is no scene at that address. It may have been deleted.", failed: true });
    else await createSample("replaceState");
  }
}

export function mountNavigation() {
  addEventListener("popstate", followAddress);
  followAddress().finally(() => update({ started: true }));
}
