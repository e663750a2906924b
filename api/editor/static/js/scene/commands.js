// What the toolbar, the keys and the layer list do to layers.

import { doc, layerOf, selectedRoots, session, state, update } from "../state.js";
import { same } from "./edits.js";
import { putInFront } from "./fronting.js";
import { tidy } from "./geometry.js";
import { keyTogether } from "./keyframes.js";
import { unlink } from "./links.js";
import { setFields } from "./looking.js";
import { Box } from "./placement.js";
import { replaceScene } from "./reshaping.js";
import { inPixels, restoreShares } from "./shares.js";
import { assign, finder, freeId, holdersOf, rename, walk } from "./tree.js";

const COPY_OFFSET = 16;
/** As a share of the canvas's longer side. */
const FIRST_BLUR = 0.02;

/** @param {string} id */
export const boxOf = (id) => Box.of(doc(), id);

/** @param {Change[]} changes */
export const applyChanges = (changes) =>
  session().edit(
    (scene) => setFields(scene, structuredClone(changes.map((change) => keyTogether(doc(), change)))),
    { moves: changes },
  );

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
 * Adds an image at its own size, or at the largest that the canvas holds. It has a width, so that a row's photo of
 * any size takes its place, unless a row or column sees to that.
 * @param {Session} target
 * @param {string} name
 * @param {{id: string, width: number, height: number}} asset
 * @param {Point} [point]
 * @param {Json} [depth] One that varies.
 */
export function addImage(target, name, { id, width, height }, point, depth) {
  const factor = Math.min(1, target.doc.width / width, target.doc.height / height);
  const isSized = factor < 1 || !target.doc.pose.layout;
  add(target, name, {
    image: id,
    ...centred(target.doc, width * factor, height * factor, point),
    ...(isSized && { width: Math.max(1, Math.round(width * factor)) }),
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

export function remove() {
  const [scene, gone] = [structuredClone(doc().scene), walk(state.selection.map(layerOf))];
  for (const holder of holdersOf(scene))
    holder.layers = holder.layers.filter(({ id }) => !state.selection.includes(id));
  unlink(scene, gone);
  replaceScene(session(), scene);
}

/** A copy has its layer's keyframes, shares and overrides. */
export function duplicate() {
  const [roots, taken, scene] = [selectedRoots(), new Set(doc().layers.keys()), structuredClone(doc().scene)];
  /** @type {Map<string, string>} */
  const names = new Map();
  for (const { id } of walk(roots.map(layerOf))) taken.add(String(names.set(id, freeId(id, taken)).get(id)));
  const [copied, find] = [structuredClone(scene), finder(scene)];
  for (const id of roots) {
    const { layer } = finder(copied)(id);
    // What another moment or size has put on show is not the layer's own.
    const isOwn = (/** @type {string} */ name) =>
      same(inPixels(layer[name] ?? null, doc()), layerOf(id)[name] ?? null);
    const moved = Object.entries(boxOf(id).moved([COPY_OFFSET, COPY_OFFSET]).fields);
    assign(layer, Object.fromEntries(moved.filter(([name]) => isOwn(name))));
  }
  restoreShares(copied, doc());
  rename(copied, names);
  const copies = roots.map((id) => {
    const [{ layer, holder }, copy] = [find(id), finder(copied)(String(names.get(id))).layer];
    holder.layers.splice(holder.layers.indexOf(layer) + 1, 0, copy);
    return copy.id;
  });
  for (const { overrides = {} } of Object.values(scene.sizes ?? {})) {
    for (const [id, copy] of [...names].filter(([one]) => Object.hasOwn(overrides, one))) {
      overrides[copy] = structuredClone(overrides[id]);
      rename({ layers: [overrides[copy]] }, names);
    }
  }
  replaceScene(session(), scene);
  update({ selection: copies });
}

/**
 * Drops what a layer's fields took from the file that this one has replaced.
 * @type {(layer: Fields, asset: {width: number, height: number, depth?: boolean}) => void}
 */
export function suitImage(layer, { width, height, depth }) {
  // At the portrait's far end, what stood before its wall stays in view.
  if (layer.depth === "embedded" && !depth) layer.depth = 1;
  const [x, y, across, down] = layer.crop ?? [0, 0, 0, 0];
  if (x + across > width || y + down > height) delete layer.crop;
  delete layer.start;
}

/** @type {(id: string, name: "visible" | "pickable") => void} */
export const toggle = (id, name) =>
  applyChanges([{ id, fields: { [name]: doc().layers.get(id)?.[name] === false ? null : false } }]);
