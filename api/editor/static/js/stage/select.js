// What a press on the picture does. The service says which layer is there.

import { raise } from "../scene/commands.js";
import { contains } from "../scene/geometry.js";
import { drawingOrder } from "../scene/tree.js";
import { requestJson, scenePath } from "../service/http.js";
import { doc, layerOf, placeOf, state, toggleSelected, update } from "../state.js";
import { toCanvas } from "./camera.js";
import { moving, panning } from "./drags.js";

const FINGER_RADIUS = 10;
const MOST_RADIUS = 64;

/**
 * A group is selected whole, until something inside it is.
 * @param {string[]} path A layer's groups from the outermost, and then the layer.
 * @param {Pointer} pointer
 */
export function targetOf(path, { command }) {
  const entered = new Set(state.selection.flatMap((id) => placeOf(id).groups));
  return (!command && path.find((id) => !entered.has(id))) || path[path.length - 1];
}

/**
 * @param {Pointer} pointer
 * @param {boolean} byFinger
 * @returns {Promise<Plan<Pointer>>}
 */
export async function pressing(pointer, byFinger) {
  const [x, y] = toCanvas(pointer.at);
  const radius = byFinger ? Math.min(MOST_RADIUS, FINGER_RADIUS / state.camera.zoom) : 0;
  /** @type {{hit: Hit | null}} */
  const { hit } = await requestJson("GET", scenePath(doc().id, "pick"), { query: { x, y, radius } });
  // A layer that another tab has just added is not known here.
  const path = hit && doc().layers.has(hit.layer) ? [...placeOf(hit.layer).groups, hit.layer] : null;
  const target = path && targetOf(path, pointer);
  const wasSelected = target !== null && state.selection.includes(target);
  const holdsSelection = wasSelected || isInSelectedBox([x, y], hit);

  if (!path || target === null) {
    return { ...(holdsSelection ? moving : panning)(pointer), click: () => update({ selection: [] }) };
  }
  if (!holdsSelection) update({ selection: pointer.shift ? [...state.selection, target] : [target] });
  async function click() {
    if (!path || target === null) return;
    if (pointer.shift) return holdsSelection && toggleSelected(target);
    const entersGroup = wasSelected && state.selection.length === 1;
    const chosen = (entersGroup && path[path.indexOf(target) + 1]) || target;
    update({ selection: [chosen] });
    if (state.raising) await raise(chosen);
  }
  return { ...moving(pointer), click };
}

/**
 * A selected layer can be dragged by its gaps, as between letters, unless another lies over it there.
 * @param {Point} point
 * @param {Hit | null} hit
 */
function isInSelectedBox(point, hit) {
  const order = drawingOrder(doc().scene).map(({ id }) => id);
  const before = new Set(order.slice(hit ? order.indexOf(hit.layer) + 1 : 0));
  return state.selection.some(
    (id) => before.has(id) && layerOf(id).visible !== false && contains(placeOf(id).corners, point),
  );
}
