// All that the page shows. Modules change it with `update` and redraw from it with `watch`.

import { recall } from "./preferences.js";

export const state = {
  /** Whether the first scene has opened, or has failed to. */
  started: false,
  /** The open scene. What outlasts a moment holds on to this, since another may be opened meanwhile. */
  session: /** @type {Session | null} */ (null),
  /** The open scene as it is shown. */
  doc: /** @type {Doc | null} */ (null),
  /** The scenes, open or not, with something that the service does not have yet. */
  unsaved: /** @type {Session[]} */ ([]),
  /** Whether a command has been waiting for the service for a while. */
  waiting: false,
  selection: /** @type {string[]} */ ([]),
  /** The layer under the pointer, on the stage or in the list. */
  hovered: /** @type {string | null} */ (null),
  preview: /** @type {Preview | null} */ (null),
  /** By the ids of their controls. */
  mistakes: /** @type {Map<string, Mistake>} */ (new Map()),
  /** Whether a box holds typing that has not been entered. */
  typing: false,
  /** Where the canvas's origin lies on the stage, and CSS pixels to the canvas pixel. */
  camera: { x: 0, y: 0, zoom: 1 },
  output: /** @type {Output} */ ("color"),
  raising: /** @type {boolean} */ (recall("raising", true)),
  /** Whether the corner handles pull, where they would otherwise scale. */
  pulling: false,
  /** Whether a click sets the lens's focus. */
  focusing: false,
  /** How long the timeline is, in seconds. */
  duration: 3,
  /** The time while it plays or is scrubbed. */
  playhead: /** @type {number | null} */ (null),
  /** Another object for each run. */
  playing: /** @type {object | false} */ (false),
  notices: /** @type {Notice[]} */ ([]),
  /** Why the picture cannot be drawn. */
  pictureProblem: "",
  /** The one panel that a narrow screen shows. */
  tab: /** @type {"layers" | "properties" | "scenes" | "data" | "timeline"} */ ("layers"),
  /** The one that a wide screen shows under the stage. */
  drawer: /** @type {"data" | "timeline" | null} */ (null),
  tables: /** @type {Map<Session, Table>} */ (new Map()),
  /** The last Download all of each scene. */
  jobs: /** @type {Map<Session, import("./data/download.js").Job>} */ (new Map()),
  /** Counts the pictures that have been checked. */
  checks: 0,
  /** The text layer that is being typed in on the canvas. */
  writing: /** @type {{id: string} | null} */ (null),
};

/** @typedef {keyof typeof state} Key */

/** @type {{keys: Key[], react: () => void}[]} */
const watchers = [];
/** @type {Set<() => void>} */
const due = new Set();

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  for (const { keys, react } of watchers) {
    if (due.has(react) || !keys.some((key) => key in changes && changes[key] !== state[key])) continue;
    due.add(react);
    queueMicrotask(() => {
      due.delete(react);
      react();
    });
  }
  Object.assign(state, changes);
}

/**
 * Calls `react` now, and once after each batch of changes to `keys`.
 * @param {Key[]} keys
 * @param {() => void} react
 */
export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

/** The open scene, for code that runs only while there is one. */
export function session() {
  if (!state.session) throw new Error("No scene is open.");
  return state.session;
}

export const doc = () => session().doc;

/** @param {string} id A layer of the open scene. */
export const layerOf = (id) => /** @type {Layer} */ (doc().layers.get(id));

/** @param {string} id A layer of the open scene. */
export const placeOf = (id) => /** @type {Placed} */ (doc().placed.get(id));

/** The selected layers that are not inside a selected group. */
export function selectedRoots() {
  const selected = new Set(state.selection);
  return state.selection.filter((id) => !placeOf(id).groups.some((group) => selected.has(group)));
}

/** A locked layer, and all in a locked group, stays where it is. @param {string} id */
export const isLocked = (id) => [id, ...placeOf(id).groups].some((one) => layerOf(one).pickable === false);

/** What a drag or an arrow key moves. */
export const movable = () => selectedRoots().filter((id) => !isLocked(id));

/** @param {string} id */
export function toggleSelected(id) {
  const others = state.selection.filter((other) => other !== id);
  update({ selection: others.length < state.selection.length ? others : [...others, id] });
}
