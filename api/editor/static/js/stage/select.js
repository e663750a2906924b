// Which layer a pointer is on, and what a press there does. The engine says what is seen at a point.

import { focusOn } from "../scene/commands.js";
import { contains } from "../scene/geometry.js";
import { look } from "../scene/looking.js";
import { raise } from "../scene/ordering.js";
import { drawingOrder, hasVaryingDepth, kindOf, originalOf } from "../scene/tree.js";
import { jsonOf } from "../service/http.js";
import {
  doc,
  isLocked,
  layerOf,
  movable,
  placeOf,
  session,
  state,
  toggleSelected,
  update,
} from "../state.js";
import { awaited } from "../turns.js";
import { toCanvas } from "./camera.js";
import { moving, panning } from "./drags.js";

const FINGER_RADIUS = 10;
const MOST_RADIUS = 64;
const PICK_MS = 6000;

/** @param {string} id */
const pathOf = (id) => [...placeOf(id).groups, id];

/** @type {(id: string, point: Point) => boolean} */
const isInBox = (id, point) =>
  contains(placeOf(id).corners, point) &&
  !isLocked(id) &&
  pathOf(id).every((one) => layerOf(one).visible !== false);

/**
 * The layer that a pointer takes, after its groups from the outermost. Both the outline and a press ask here.
 * The gaps between letters count as the text, and where nothing is seen, so does all of a selected layer's box.
 * @type {(seen: string | null, point: Point) => string[]}
 */
export function pathAt(seen, point) {
  const order = drawingOrder(doc().pose);
  const original = seen && originalOf(doc(), seen);
  const at = order.findIndex(({ id }) => id === original);
  // A layer whose depth varies may lie behind a text here, and before it elsewhere.
  const inFront = at < 0 || hasVaryingDepth(order[at]) ? order : order.slice(at + 1);
  const isText = at >= 0 && kindOf(order[at]) === "text";
  const text = isText
    ? null
    : inFront.findLast((layer) => kindOf(layer) === "text" && isInBox(layer.id, point));
  const id = text?.id ?? order[at]?.id ?? state.selection.find((one) => isInBox(one, point));
  return id === undefined ? [] : pathOf(id);
}

/**
 * A group is selected whole, until something inside it is.
 * @type {(path: string[], pointer: Pointer) => string | null}
 */
export function targetOf(path, { command }) {
  const entered = new Set(state.selection.flatMap((id) => placeOf(id).groups));
  return ((!command && path.find((id) => !entered.has(id))) || path.at(-1)) ?? null;
}

/** @type {(point: Point, radius?: number) => Promise<Hit | null>} */
async function pick([x, y], radius = 0) {
  return jsonOf(await awaited(look(session(), "pick", { query: { x, y, radius }, patience: PICK_MS }))).hit;
}

/** The depth that is seen at a point. A lock keeps a click from selecting a layer, but does not hide it. @param {Point} point */
async function depthAt(point) {
  const [{ layers, width, height }, [x, y]] = [doc(), point.map(Math.floor)];
  if (x < 0 || y < 0 || x >= width || y >= height) return 1;
  const unlocked = [...layers.values()]
    .filter(({ pickable }) => pickable === false)
    .map(({ id }) => ({ id, fields: { pickable: true } }));
  const query = { output: "depth", format: "npy", region: [x, y, 1, 1] };
  const { body } = await awaited(look(session(), "image", { query, patience: PICK_MS }, unlocked));
  return new DataView(body).getFloat32(body.byteLength - 4, true);
}

/** A click sets the lens's focus, and a drag pans. @type {(pointer: Pointer) => Plan<Pointer>} */
export const focusing = (pointer) => ({
  ...panning(pointer),
  click: async () => focusOn(await depthAt(toCanvas(pointer.at))),
});

/**
 * @param {Pointer} pointer
 * @param {boolean} byFinger
 * @param {string | null} [seen] What the id map has there, if one is at hand.
 * @returns {Promise<Plan<Pointer>>}
 */
export async function pressing(pointer, byFinger, seen) {
  const point = toCanvas(pointer.at);
  const radius = byFinger ? Math.min(MOST_RADIUS, FINGER_RADIUS / state.camera.zoom) : 0;
  const path = pathAt(seen === undefined ? ((await pick(point, radius))?.layer ?? null) : seen, point);
  const target = targetOf(path, pointer);
  if (target === null) return { ...panning(pointer), click: () => update({ selection: [] }) };

  const wasSelected = state.selection.includes(target);
  if (!wasSelected) update({ selection: pointer.shift ? [...state.selection, target] : [target] });
  const click = () => {
    if (pointer.shift) return wasSelected && toggleSelected(target);
    const entersGroup = wasSelected && state.selection.length === 1;
    const chosen = (entersGroup && path[path.indexOf(target) + 1]) || target;
    update({ selection: [chosen] });
    raise(chosen);
  };
  return { ...(movable().length ? moving : panning)(pointer), click };
}
