// Reading and rearranging the layers of a scene document.

import { Problem } from "../service/problem.js";

const CONTENT = /** @type {Kind[]} */ (["image", "layers", "fill", "text", "qr"]);
const DEFAULT_DEPTH = 0.5;
const MOST_NAMED = 4;

/** @param {Layer} layer */
export const kindOf = (layer) => CONTENT.find((name) => layer[name] != null) ?? "adjust";

/**
 * Every layer in document order.
 * @param {Layer[]} [layers]
 * @returns {Layer[]}
 */
export const walk = (layers) => (layers ?? []).flatMap((layer) => [layer, ...walk(layer.layers)]);

/** @type {(scene: Scene) => Map<string, Layer>} */
export const byId = ({ layers }) => new Map(walk(layers).map((layer) => [layer.id, layer]));

/** The scene or group that a layer is in. @type {(doc: Doc, id: string) => Scene} */
export const holderOf = ({ pose, layers, placed }, id) =>
  /** @type {Scene} */ (layers.get(placed.get(id)?.groups.at(-1) ?? "") ?? pose);

/** The layer that an id stands for, since the copies of one that repeats are numbered. @type {(doc: Doc, id: string) => string} */
export const originalOf = (doc, id) =>
  doc.layers.has(id) || !/-\d+$/.test(id) ? id : originalOf(doc, id.replace(/-\d+$/, ""));

/** A scene and all its layers. @type {(scene: Scene) => Fields[]} */
export const ownersIn = (scene) => [scene, ...walk(scene.layers)];

/** Some layers' names, for a sentence. @param {string[]} ids */
export function quoted(ids) {
  const names = ids.slice(0, MOST_NAMED).map((id) => `“${id}”`);
  if (ids.length > MOST_NAMED) names.push(`${ids.length - MOST_NAMED} more`);
  return new Intl.ListFormat("en-GB").format(names);
}

/** A scene and its groups. @param {Scene} scene */
export const holdersOf = (scene) =>
  /** @type {Scene[]} */ ([scene, ...walk(scene.layers).filter((layer) => layer.layers)]);

/**
 * Finds layers in a scene that is being edited, each with the scene or group that holds it.
 * @param {Scene} scene
 */
export function finder(scene) {
  const found = new Map(
    holdersOf(scene).flatMap((holder) => holder.layers.map((layer) => [layer.id, { layer, holder }])),
  );
  return (/** @type {string} */ id) => {
    const entry = found.get(id);
    if (!entry) throw new Problem(`“${id}” is no longer in the scene.`);
    return entry;
  };
}

/** The id of the sibling that it is clipped to or printed on. @type {(layer: Layer) => Json} */
export const clippedTo = ({ clip, printed_on }) => clip ?? printed_on;

/** @param {Layer} layer */
export const unclip = (layer) => assign(layer, { clip: null, printed_on: null });

/** The id that a colour step matches, if it is such a step. @type {(step: Fields) => string | undefined} */
export const matched = ({ match }) => match?.layer ?? match;

/** Removes its `match` steps. @param {Layer} layer */
export function unmatch(layer) {
  if (layer.adjust) layer.adjust = layer.adjust.filter((/** @type {Fields} */ step) => !matched(step));
}

/** @param {Layer} layer */
export const hasVaryingDepth = (layer) => typeof (layer.depth ?? 0) !== "number";

/**
 * Whether the depths of a scene's or group's children say more than what covers what.
 *
 * @param {Fields} holder
 */
export const usesDepth = ({ order, layers, lens, fog, camera }) =>
  Boolean(lens || fog || camera) || (order !== "listed" && layers.some(hasVaryingDepth));

/** The least and the greatest depth that a layer reaches. @type {(layer: Layer) => Point} */
export function depthRange({ depth = DEFAULT_DEPTH }) {
  if (typeof depth === "number") return [depth, depth];
  if (depth === "subject") return [0.25, 0.75];
  return Array.isArray(depth) ? [Math.min(...depth), Math.max(...depth)] : [depth.near ?? 0, depth.far ?? 1];
}

/** @param {Layer} layer */
export const nearestDepth = (layer) => depthRange(layer)[0];

/** The default is left unwritten. @type {(layer: Layer, depth: number) => void} */
export function setDepth(layer, depth) {
  if (depth !== (layer.depth ?? DEFAULT_DEPTH))
    assign(layer, { depth: depth === DEFAULT_DEPTH ? null : depth });
}

/**
 * The children of a scene or group as they are drawn, from the back, each base before what is clipped to it.
 * @param {Fields & {layers?: Layer[]}} holder
 */
export function backToFront({ layers = [], order }) {
  const clipped = Map.groupBy(layers, (layer) => clippedTo(layer) ?? null);
  /** @type {(layer: Layer) => Layer[]} */
  const withClipped = (layer) => [layer, ...(clipped.get(layer.id) ?? []).flatMap(withClipped)];
  const bases = clipped.get(null) ?? [];
  if (order !== "listed") bases.sort((a, b) => nearestDepth(b) - nearestDepth(a));
  return bases.flatMap(withClipped);
}

/** Every layer from the back, each group before its children. @type {(holder: Scene | Layer) => Layer[]} */
export const drawingOrder = (holder) =>
  backToFront(holder).flatMap((layer) => [layer, ...drawingOrder(layer)]);

/**
 * Sets fields; null removes one.
 * @param {Fields} target
 * @param {Fields} fields
 */
export function assign(target, fields) {
  for (const [name, value] of Object.entries(fields)) {
    if (value == null) delete target[name];
    else target[name] = value;
  }
}

/**
 * A valid id near to `wanted` that is not in `taken`.
 * @param {string} wanted
 * @param {{has(id: string): boolean}} taken
 */
export function freeId(wanted, taken) {
  const valid = wanted
    .replace(/[/\p{Cc}]/gu, " ")
    .slice(0, 240)
    .toWellFormed()
    .trim()
    .replace(/^\.{0,2}$/, "layer");
  let id = valid;
  for (let count = 2; taken.has(id); count++) id = `${valid.replace(/-\d{1,3}$/, "")}-${count}`;
  return id;
}

/**
 * Renames layers, and the fields by which they name each other.
 * @param {{layers: Layer[]}} holder
 * @param {Map<string, string>} names
 */
export function rename(holder, names) {
  /** @type {(old: Json) => Json} */
  const renamed = (old) => (Array.isArray(old) ? old.map(renamed) : (names.get(old) ?? old));
  for (const { lens } of /** @type {Fields[]} */ ([holder, ...walk(holder.layers)])) {
    if (typeof lens?.focus === "string") lens.focus = renamed(lens.focus);
  }
  for (const layer of walk(holder.layers)) {
    for (const name of ["id", "clip", "printed_on", "knockout"])
      if (layer[name]) layer[name] = renamed(layer[name]);
    for (const step of layer.adjust ?? []) {
      if (step.match?.layer) step.match.layer = renamed(step.match.layer);
      else if (step.match) step.match = renamed(step.match);
    }
    for (const effect of [layer.shadow, layer.reflection].flat()) {
      if (effect?.onto) effect.onto = renamed(effect.onto);
    }
  }
}
