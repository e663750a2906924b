// Each scene has its own URL. `/` leads to the one that this browser had open last, or else to a new sample.

import { notify } from "./notices.js";
import { open } from "./scene/session.js";
import { requestJson } from "./service/http.js";
import { Problem } from "./service/problem.js";
import { state, update } from "./state.js";
import { inTurn } from "./tasks.js";

const LAST_SCENE = "compositor-scene";

/** @param {string} id */
export const pageOf = (id) => `/scenes/${encodeURIComponent(id)}`;

/** @type {(id: string, entry?: "pushState" | "replaceState") => Promise<void>} */
export const visit = (id, entry = "pushState") =>
  inTurn(async () => {
    await open(id);
    if (location.pathname !== pageOf(id)) history[entry](null, "", pageOf(id));
    localStorage.setItem(LAST_SCENE, id);
  });

/**
 * Stores a new scene and opens it.
 * @type {(call: import("./service/http.js").Call, entry?: "replaceState") => Promise<void>}
 */
export const create = async (call, entry) => visit((await requestJson("POST", "/v1/scenes", call)).id, entry);

/** @param {"replaceState"} [entry] */
export async function createSample(entry) {
  const read = async (/** @type {string} */ name) => (await fetch(`/editor/sample/${name}`)).blob();
  const scene = await (await read("scene.json")).text();
  const form = new FormData();
  form.append("scene", scene);
  for (const name of new Set(scene.match(/\w+\.svg/g))) form.append("file", await read(name), name);
  await create({ file: form }, entry);
}

/** After the open scene is deleted. */
export function leave() {
  localStorage.removeItem(LAST_SCENE);
  history.replaceState(null, "", "/");
  update({ doc: null, selection: [], undo: [], redo: [], draft: null, pictureProblem: "" });
}

async function followAddress() {
  const named = location.pathname.match(/^\/scenes\/(.+)/)?.[1];
  const id = named ?? localStorage.getItem(LAST_SCENE);
  if (!id) return createSample("replaceState");
  try {
    await visit(id, "replaceState");
  } catch (error) {
    if (Problem.caught(error).document.status !== 404) throw error;
    leave();
    if (named) notify({ text: "There is no scene at that address. It may have been deleted.", failed: true });
    else await createSample("replaceState");
  }
}

export function mountNavigation() {
  addEventListener("popstate", followAddress);
  addEventListener("beforeunload", (event) => {
    const isUploading = state.notices.some(({ progress }) => progress !== undefined);
    if (state.saving === "saving" || isUploading) event.preventDefault();
  });
  followAddress().finally(() => update({ started: true }));
}
