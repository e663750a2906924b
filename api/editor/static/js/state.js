// All that the page shows. Modules change it with `update` and redraw from it with `watch`.

export const state = {
  /** Whether the first scene has opened, or has failed to. */
  started: false,
  doc: /** @type {Doc | null} */ (null),
  undo: /** @type {Scene[]} */ ([]),
  redo: /** @type {Scene[]} */ ([]),
  saving: /** @type {"saved" | "saving" | "failed"} */ ("saved"),
  selection: /** @type {string[]} */ ([]),
  /** The layer under the pointer, on the stage or in the list. */
  hovered: /** @type {string | null} */ (null),
  preview: /** @type {Preview | null} */ (null),
  draft: /** @type {Draft | null} */ (null),
  /** Where the canvas's origin lies on the stage, and CSS pixels to the canvas pixel. */
  camera: { x: 0, y: 0, zoom: 1 },
  output: /** @type {Output} */ ("color"),
  raising: true,
  /** Whether the corner handles pull, where they would otherwise scale. */
  pulling: false,
  notices: /** @type {Notice[]} */ ([]),
  /** Why the picture cannot be drawn. */
  pictureProblem: "",
  /** The one panel that a narrow screen shows. */
  tab: /** @type {"layers" | "properties" | "scenes"} */ ("layers"),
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
export function doc() {
  if (!state.doc) throw new Error("No scene is open.");
  return state.doc;
}

/** @param {string} id A layer of the open scene. */
export const layerOf = (id) => /** @type {Layer} */ (doc().layers.get(id));

/** @param {string} id A layer of the open scene. */
export const placeOf = (id) => /** @type {Placed} */ (doc().placed.get(id));

/** The selected layers that are not inside a selected group. */
export function selectedRoots() {
  const selected = new Set(state.selection);
  return state.selection.filter((id) => !placeOf(id).groups.some((group) => selected.has(group)));
}

/** @param {string} id */
export function toggleSelected(id) {
  const others = state.selection.filter((other) => other !== id);
  update({ selection: others.length < state.selection.length ? others : [...others, id] });
}
