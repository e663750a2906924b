// The open scene: loading it, storing each edit against the revision it was made on, and undo.
// Each of these is called in turn.

import { notify } from "../notices.js";
import { requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { doc, state, update } from "../state.js";
import { steady } from "./steadying.js";
import { assign, finder, hasVaryingDepth, walk } from "./tree.js";

/** @typedef {Partial<typeof state>} Changes */

const HISTORY_LENGTH = 200;

/** @type {(id: string) => Promise<Stored>} */
const read = (id) => requestJson("GET", scenePath(id));

/** @param {string} id */
export async function open(id) {
  const stored = await read(id);
  const raising = stored.scene.order !== "listed" && !walk(stored.scene.layers).some(hasVaryingDepth);
  await replace(stored, { selection: [], raising });
}

/** Takes up what another tab or program has stored meanwhile. */
export async function refresh() {
  if (!state.doc) return;
  const stored = await read(state.doc.id);
  if (stored.revision !== state.doc.revision) await replace(stored);
}

/**
 * Stores one edit, which `change` makes to a copy of the scene.
 * @param {(scene: Scene) => void} change
 * @param {Changes} [more] What changes on the page along with it.
 */
export async function edit(change, more) {
  const scene = structuredClone(doc().scene);
  change(scene);
  await steady(scene);
  return JSON.stringify(scene) !== JSON.stringify(doc().scene) && commit(put(scene), more);
}

/** @param {Change[]} changes */
export const applyChanges = (changes) =>
  edit((scene) => {
    const find = finder(scene);
    for (const { id, fields } of changes) assign(find(id).layer, fields);
  });

/**
 * Stores one edit that the service works out itself.
 * @param {string[]} route Below the scene's own path.
 * @param {Json} json
 */
export const post = (route, json) =>
  commit(requestJson("POST", scenePath(doc().id, ...route), { json, revision: doc().revision }));

export const undo = () => travel("undo", "redo");
export const redo = () => travel("redo", "undo");

/** @type {(from: "undo" | "redo", to: "undo" | "redo") => Promise<void>} */
async function travel(from, to) {
  const scene = state[from].at(-1);
  if (scene)
    await commit(put(scene), { [from]: state[from].slice(0, -1), [to]: [...state[to], doc().scene] });
}

/** @type {(scene: Scene) => Promise<Stored>} */
const put = (scene) => requestJson("PUT", scenePath(doc().id), { json: scene, revision: doc().revision });

/**
 * Resolves to whether the edit was stored.
 * @param {Promise<Stored>} sending
 * @param {Changes} [more]
 */
async function commit(sending, more) {
  const left = doc();
  update({ saving: "saving" });
  try {
    const stored = await sending;
    const history = { undo: [...state.undo, left.scene].slice(-HISTORY_LENGTH), redo: [] };
    await show(stored, { ...(stored.revision === left.revision ? {} : history), saving: "saved", ...more });
    return true;
  } catch (error) {
    update({ saving: "failed" });
    if (Problem.caught(error).document.status !== 412) throw error;
    await replace(await read(left.id));
    const text = "Your last edit was not stored; this is the newer version.";
    notify({ subject: "The scene was changed elsewhere.", text, failed: true });
    return false;
  }
}

/**
 * Undoing across someone else's revision would overwrite it, so the history ends here.
 * @type {(stored: Stored, more?: Changes) => Promise<void>}
 */
const replace = (stored, more) => show(stored, { ...more, undo: [], redo: [], saving: "saved" });

/** @type {(stored: Stored, more: Changes) => Promise<void>} */
async function show(stored, more) {
  /** @type {Layout} */
  const layout = await requestJson("GET", scenePath(stored.id, "layout"));
  const scene = { ...stored.scene, layers: stored.scene.layers ?? [] };
  const layers = new Map(walk(scene.layers).map((layer) => [layer.id, layer]));
  const placed = new Map(layout.layers.map((layer) => [layer.id, layer]));
  // The two differ when someone else's edit came between their answers.
  if (layers.size !== placed.size || layout.layers.some(({ id }) => !layers.has(id))) {
    return replace(await read(stored.id), more);
  }
  update({
    ...more,
    doc: { ...stored, scene, width: layout.width, height: layout.height, layers, placed },
    selection: (more.selection ?? state.selection).filter((id) => layers.has(id)),
    preview: null,
    draft: null,
  });
}
