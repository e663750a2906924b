// What the toolbar, the keys and the layer list do to layers. Each is called in turn.

import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, selectedRoots, state, update } from "../state.js";
import { Box } from "./placement.js";
import { applyChanges, edit, post } from "./session.js";
import { assign, backToFront, finder, freeId, rename, walk } from "./tree.js";

const COPY_OFFSET = 16;

/** @param {string} id */
export const boxOf = (id) => new Box(layerOf(id), placeOf(id));

/**
 * Adds a layer in front, and selects it.
 * @param {string} name
 * @param {Fields} fields
 */
async function add(name, fields) {
  const id = freeId(name, doc().layers);
  if (await post(["layers"], { id, ...fields })) update({ selection: [id] });
}

/** The top left of a box around a point. @type {(width: number, height: number, point?: Point) => Fields} */
const centred = (width, height, [x, y] = [doc().width / 2, doc().height / 2]) => ({
  x: Math.round(x - width / 2),
  y: Math.round(y - height / 2),
});

/**
 * Adds an image at its own size, or at the largest that the canvas holds.
 * @param {string} name
 * @param {{id: string, width: number, height: number}} asset
 * @param {Point} [point]
 */
export function addImage(name, { id, width, height }, point) {
  const factor = Math.min(1, doc().width / width, doc().height / height);
  const fitted = factor < 1 ? { width: Math.max(1, Math.round(width * factor)) } : {};
  return add(name, { image: id, ...centred(width * factor, height * factor, point), ...fitted });
}

/** @param {"rect" | "ellipse"} shape */
export function addShape(shape) {
  const side = Math.ceil(Math.min(doc().width, doc().height) / 3);
  const box = { ...centred(side, side), width: side, height: side };
  if (shape === "rect") return add("Rectangle", { fill: "#6554f2", ...box });
  return add("Ellipse", { fill: "#ff7a9c", shape, ...box });
}

/** @param {Fields} [fields] */
export function addText(fields) {
  const size = Math.ceil(Math.min(doc().width, doc().height) / 10);
  return add("Text", { text: "Your words", size, ...centred(size * 5, size), ...fields });
}

/** Deletes the selection. What was clipped to it stays, unclipped. */
export const remove = () =>
  edit((scene) => {
    const gone = new Set(state.selection);
    for (const holder of [scene, ...walk(scene.layers)]) {
      holder.layers &&= holder.layers.filter((layer) => !gone.has(layer.id));
      if (gone.has(holder.clip)) delete holder.clip;
    }
  });

export async function duplicate() {
  const taken = new Set(doc().layers.keys());
  /** @type {string[]} */
  const copies = [];
  const stored = await edit((scene) => {
    const find = finder(scene);
    for (const id of selectedRoots()) {
      const { layer, holder } = find(id);
      const copy = structuredClone(layer);
      const names = new Map();
      for (const { id: old } of walk([copy])) taken.add(names.set(old, freeId(old, taken)).get(old));
      rename([copy], names);
      assign(copy, boxOf(id).moved([COPY_OFFSET, COPY_OFFSET]).fields);
      holder.layers.splice(holder.layers.indexOf(layer) + 1, 0, copy);
      copies.push(copy.id);
    }
  });
  if (stored) update({ selection: copies });
}

/** @type {(id: string, name: string) => Promise<void>} */
export async function renameLayer(id, name) {
  if (name !== id && doc().layers.has(name)) throw new Problem("Another layer has that name.");
  const selection = state.selection.map((selected) => (selected === id ? name : selected));
  await edit((scene) => rename(scene.layers, new Map([[id, name]])), { selection });
}

/** @type {(id: string, name: "visible" | "pickable") => Promise<unknown>} */
export const toggle = (id, name) =>
  applyChanges([{ id, fields: { [name]: layerOf(id)[name] === false ? null : false } }]);

/** @param {"front" | "back" | "forward" | "backward"} to */
export async function reorder(to) {
  const [id] = selectedRoots();
  if (id !== undefined) await post(["layers", id, "order"], { to });
}

/**
 * Brings a layer to the front, unless it and its groups are there: a mere click then stores nothing.
 * @param {string} id
 */
export async function raise(id) {
  const find = finder(doc().scene);
  /** @param {string} member */
  const isInFront = (member) => {
    const order = backToFront(find(member).holder);
    return order.slice(order.indexOf(find(member).layer) + 1).every((above) => above.clip);
  };
  if (![...placeOf(id).groups, id].every(isInFront)) await post(["layers", id, "order"], { to: "front" });
}
