// What the toolbar, the keys and the layer list do to layers.

import { doc, selectedRoots, session, state, update } from "../state.js";
import { putInFront } from "./fronting.js";
import { tidy } from "./geometry.js";
import { setFields } from "./looking.js";
import { Box } from "./placement.js";
import { assign, clippedTo, finder, freeId, holdersOf, rename, unclip, unmatch, walk } from "./tree.js";

const COPY_OFFSET = 16;
/** As a share of the canvas's longer side. */
const FIRST_BLUR = 0.02;

/** @param {string} id */
export const boxOf = (id) => Box.of(doc(), id);

/** @param {Change[]} changes */
export const applyChanges = (changes) =>
  session().edit((scene) => setFields(scene, structuredClone(changes)), { moves: changes });

/**
 * Adds a layer in front, and selects it if its scene is the open one.
 * @type {(target: Session, name: string, fields: Fields) => void}
 */
function add(target, name, fields) {
  const layer = { id: freeId(name, target.doc.layers), ...fields };
  target.edit((scene) => putInFront(scene, layer));
  if (target === state.session) update({ selection: [layer.id] });
}

/**
 * The top left of a box around a point.
 *
 * @type {(doc: Doc, width: number, height: number, point?: Point) => Fields}
 */
const centred = (doc, width, height, [x, y] = [doc.width / 2, doc.height / 2]) => ({
  x: Math.round(x - width / 2),
  y: Math.round(y - height / 2),
});

/**
 * Adds an image at its own size, or at the largest that the canvas holds.
 * @param {Session} target
 * @param {string} name
 * @param {{id: string, width: number, height: number}} asset
 * @param {Point} [point]
 * @param {Json} [depth] One that varies.
 */
export function addImage(target, name, { id, width, height }, point, depth) {
  const factor = Math.min(1, target.doc.width / width, target.doc.height / height);
  const fitted = factor < 1 ? { width: Math.max(1, Math.round(width * factor)) } : {};
  add(target, name, {
    image: id,
    ...centred(target.doc, width * factor, height * factor, point),
    ...fitted,
    ...(depth && { depth }),
  });
}

/** @type {(name: string, fields: Fields, aspect?: number) => void} */
export function addShape(name, fields, aspect = 1) {
  const width = Math.ceil(Math.min(doc().width, doc().height) / 3);
  const height = Math.ceil(width / aspect);
  add(session(), name, { ...fields, ...centred(doc(), width, height), width, height });
}

/** @type {(target?: Session, fields?: Fields) => void} */
export function addText(target = session(), fields = {}) {
  const size = Math.ceil(Math.min(target.doc.width, target.doc.height) / 10);
  add(target, "Text", { text: "Your words", size, ...centred(target.doc, size * 5, size), ...fields });
}

export function addCode() {
  const side = Math.ceil(Math.min(doc().width, doc().height) / 4);
  const box = { ...centred(doc(), side, side), width: side };
  add(session(), "QR code", { qr: "https://example.com", background: "white", ...box });
}

/** Makes one depth sharp, with a lens if there is none. @param {number} depth */
export const focusOn = (depth) =>
  session().edit((scene) => {
    const blur = Math.ceil(Math.max(scene.width, scene.height) * FIRST_BLUR);
    scene.lens = { ...(scene.lens ?? { blur }), focus: tidy(depth, 3) };
  });

/** Deletes the selection. What was clipped to it stays, unclipped. */
export const remove = () =>
  session().edit((scene) => {
    const gone = new Set(state.selection);
    for (const holder of holdersOf(scene)) holder.layers = holder.layers.filter(({ id }) => !gone.has(id));
    for (const { lens } of holdersOf(scene)) if (gone.has(lens?.focus)) delete lens.focus;
    for (const layer of walk(scene.layers)) {
      if (gone.has(clippedTo(layer))) unclip(layer);
      unmatch(layer, gone);
    }
  });

export function duplicate() {
  const taken = new Set(doc().layers.keys());
  /** @type {string[]} */
  const copies = [];
  session().edit((scene) => {
    const find = finder(scene);
    for (const id of selectedRoots()) {
      const { layer, holder } = find(id);
      const copy = structuredClone(layer);
      const names = new Map();
      for (const { id: old } of walk([copy])) taken.add(names.set(old, freeId(old, taken)).get(old));
      rename({ layers: [copy] }, names);
      assign(copy, boxOf(id).moved([COPY_OFFSET, COPY_OFFSET]).fields);
      holder.layers.splice(holder.layers.indexOf(layer) + 1, 0, copy);
      copies.push(copy.id);
    }
  });
  update({ selection: copies });
}

/** @type {(id: string, name: "visible" | "pickable") => void} */
export const toggle = (id, name) =>
  applyChanges([{ id, fields: { [name]: doc().layers.get(id)?.[name] === false ? null : false } }]);
