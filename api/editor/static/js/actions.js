// What can be done from both a button and a key, each described once.

import { chooseAndAdd } from "./files/add.js";
import { hold } from "./form/held.js";
import { followFocus, isForPage, mayEdit, nameOfKey } from "./keys.js";
import { html } from "./lit.js";
import { focusName } from "./panels/properties.js";
import { addCode, addShape, addText, duplicate, remove } from "./scene/commands.js";
import { group, ungroup } from "./scene/grouping.js";
import { reorder } from "./scene/ordering.js";
import { actualSize, fit, zoomBy } from "./stage/camera.js";
import { togglePlaying } from "./stage/playing.js";
import { cancelDrag } from "./stage/pointer.js";
import { writeAfter } from "./stage/writing.js";
import { layerOf, session, state, update } from "./state.js";
import { awaited, inTurn } from "./turns.js";
import { ask, iconButton } from "./widgets.js";

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {IconName} [icon]
 * @property {string[]} keys Ctrl also stands for ⌘.
 * @property {() => boolean} [when] Every action that edits has this.
 * @property {() => unknown} run
 */

const ZOOM_STEP = Math.SQRT2;
const ARROW = "M0 3H13V0L20 5 13 10V7H0Z";
const hasScene = () => state.doc !== null;
const hasSelection = () => state.selection.length > 0;

/**
 * An edit is judged when its turn comes, since those before it may make it possible.
 * @type {(when: () => boolean, task: () => unknown) => Pick<Action, "when" | "run">}
 */
const editing = (when, task) => ({ when, run: () => inTurn(() => when() && task()) });

/** For a command that needs to know where the layers lie. @param {() => unknown} task */
export const measured = (task) => async () => {
  await awaited(session().measure());
  await task();
};

/** @param {"undo" | "redo"} way */
const travelling = (way) =>
  editing(
    () => Boolean(state.session?.steps[way].length),
    () => {
      hold(null);
      session().travel(way);
    },
  );

/** @param {Fields} [fields] */
const addingText = (fields) => ({
  when: hasScene,
  run: () => writeAfter(() => hasScene() && addText(session(), fields)),
});

// biome-ignore format: a table
export const ACTIONS = /** @satisfies {Record<string, Action>} */ ({
  image: { label: "Add images", icon: "image-plus", keys: ["I"], run: chooseAndAdd },
  text: { label: "Add text", icon: "type", keys: ["T"], ...addingText() },
  rectangle: { label: "Add a rectangle", icon: "square", keys: ["R"], ...editing(hasScene, () => addShape("Rectangle", { fill: "#6554f2" })) },
  ellipse: { label: "Add an ellipse", icon: "circle", keys: ["O"], ...editing(hasScene, () => addShape("Ellipse", { fill: "#ff7a9c", shape: "ellipse" })) },
  star: { label: "Add a star", icon: "star", keys: ["S"], ...editing(hasScene, () => addShape("Star", { fill: "#f5a300", shape: { star: 5 } }, 1.05)) },
  arrow: { label: "Add an arrow", icon: "arrow-right", keys: ["L"], ...editing(hasScene, () => addShape("Arrow", { fill: "#138a5e", shape: { path: ARROW } }, 2)) },
  curved: { label: "Add curved text", icon: "spline", keys: ["C"], ...addingText({ curve: 90 }) },
  code: { label: "Add a QR code", icon: "qr-code", keys: ["Q"], ...editing(hasScene, addCode) },
  undo: { label: "Undo", icon: "undo-2", keys: ["Ctrl Z"], ...travelling("undo") },
  redo: { label: "Redo", icon: "redo-2", keys: ["Ctrl Shift Z", "Ctrl Y"], ...travelling("redo") },
  duplicate: { label: "Duplicate", icon: "copy", keys: ["Ctrl D"], ...editing(hasSelection, measured(duplicate)) },
  remove: { label: "Delete", icon: "trash-2", keys: ["Delete", "Backspace"], ...editing(hasSelection, remove) },
  group: { label: "Make a group", icon: "group", keys: ["Ctrl G"], ...editing(hasSelection, measured(group)) },
  flow: { label: "Make a row or column", keys: ["A"], ...editing(hasSelection, measured(() => group(true))) },
  ungroup: { label: "Ungroup", icon: "ungroup", keys: ["Ctrl Shift G"], ...editing(() => state.selection.some((id) => layerOf(id).layers), measured(ungroup)) },
  forward: { label: "Bring forward", icon: "arrow-up", keys: ["]"], ...editing(hasSelection, () => reorder("forward")) },
  backward: { label: "Send backward", icon: "arrow-down", keys: ["["], ...editing(hasSelection, () => reorder("backward")) },
  front: { label: "Bring to the front", keys: ["}"], ...editing(hasSelection, () => reorder("front")) },
  back: { label: "Send to the back", keys: ["{"], ...editing(hasSelection, () => reorder("back")) },
  write: { label: "Type in a text", keys: ["Enter"], when: hasSelection, run: () => writeAfter() },
  rename: { label: "Rename", keys: ["F2"], run: focusName },
  selectAll: { label: "Select all", keys: ["Ctrl A"], run: () => update({ selection: state.doc?.scene.layers.map(({ id }) => id) ?? [] }) },
  deselect: { label: "Cancel a drag, or deselect", keys: ["Escape"], run: () => cancelDrag() || update(state.focusing ? { focusing: false } : { selection: [] }) },
  play: { label: "Play or pause", keys: ["P"], run: () => hasScene() && togglePlaying() },
  zoomIn: { label: "Zoom in", icon: "plus", keys: ["+", "="], run: () => zoomBy(ZOOM_STEP) },
  zoomOut: { label: "Zoom out", icon: "minus", keys: ["-"], run: () => zoomBy(1 / ZOOM_STEP) },
  fit: { label: "Fit the canvas", icon: "scan", keys: ["0"], run: fit },
  actualSize: { label: "Actual size", keys: ["1"], run: actualSize },
  help: { label: "Keys", icon: "keyboard", keys: ["?"], run: showKeys },
});

const GESTURES = [
  ["Move by 1 or by 10", "Arrows", "Shift Arrows"],
  ["Add to the selection", "Shift Click"],
  ["Select inside a group", "Ctrl Click"],
  ["Pull a corner", "Ctrl Drag"],
  ["Hold the axis, free the proportions", "Shift Drag"],
  ["Drag without snapping", "Alt Drag"],
  ["Pan", "Wheel", "Space Drag"],
  ["Zoom", "Ctrl Wheel"],
];

/** @type {(action: Action & {icon: IconName}, kind?: string) => unknown} */
export const actionButton = ({ icon, label, keys, when, run }, kind) =>
  iconButton(icon, label, run, { disabled: when && !when(), kind, hint: keys[0] });

function showKeys() {
  /** @type {Action[]} */
  const actions = Object.values(ACTIONS);
  const rows = [...actions.map(({ label, keys }) => [label, keys[0]]), ...GESTURES].map(
    ([label, ...keys]) =>
      html`<div><dt>${label}</dt><dd>${keys.map((key) => html`<kbd>${key}</kbd>`)}</dd></div>`,
  );
  ask("Keys", html`<dl class="keys">${rows}</dl>`, { cancel: "Close" });
}

export function mountKeys() {
  followFocus();
  addEventListener("keydown", (event) => {
    /** @type {Action | undefined} */
    const action = Object.values(ACTIONS).find(({ keys }) => keys.includes(nameOfKey(event)));
    if (!action || !isForPage(event) || (action.when && !mayEdit(event))) return;
    event.preventDefault();
    action.run();
  });
}
