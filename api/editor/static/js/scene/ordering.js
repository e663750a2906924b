// Which layer is in front. A layer that moves takes the depth of the one that it passes and the place beside
// it, so the others stay put. A base and the layers clipped to it move as one.

import { recall, remember } from "../preferences.js";
import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, selectedRoots, session, state } from "../state.js";
import { bounds } from "./geometry.js";
import {
  backToFront,
  clippedTo,
  depthRange,
  drawingOrder,
  finder,
  hasVaryingDepth,
  holdersOf,
  kindOf,
  quoted,
  setDepth,
  usesDepth,
} from "./tree.js";

/** @typedef {"front" | "back" | "forward" | "backward"} Move */
/** @typedef {"above" | "below"} Side */

/** A click does not raise a layer over a smaller one of which it would hide this much. */
const MOSTLY = 0.4;

/** @type {(holder: Scene, layer: Layer) => Layer} */
export function baseOf(holder, layer) {
  const base = holder.layers.find(({ id }) => id === clippedTo(layer));
  return base ? baseOf(holder, base) : layer;
}

/**
 * Takes a layer out of its holder, with those that are clipped to it.
 *
 * @type {(holder: Scene, layer: Layer) => Layer[]}
 */
export function lift(holder, layer) {
  const ids = new Set([layer.id]);
  for (const other of backToFront(holder)) if (ids.has(clippedTo(other))) ids.add(other.id);
  const lifted = holder.layers.filter(({ id }) => ids.has(id));
  holder.layers = holder.layers.filter(({ id }) => !ids.has(id));
  return lifted;
}

/**
 * Whether one layer is above or below another at every pixel.
 * @type {(holder: Scene, layer: Layer, where: Side, other: Layer) => boolean}
 */
function isWholly(holder, layer, where, other) {
  const [front, back] = where === "above" ? [layer, other] : [other, layer];
  const apart = holder.order === "listed" ? 0 : depthRange(back)[0] - depthRange(front)[1];
  return apart ? apart > 0 : holder.layers.indexOf(front) > holder.layers.indexOf(back);
}

/** As a title does that is behind a portrait's subject and before its wall. @type {(holder: Scene, layer: Layer, other: Layer) => boolean} */
export const crosses = (holder, layer, other) =>
  layer !== other &&
  ![layer, other].some(clippedTo) &&
  !isWholly(holder, layer, "above", other) &&
  !isWholly(holder, layer, "below", other);

/** @type {(holder: Scene, lifted: Layer[], where: Side, neighbour: Layer) => void} */
function insert(holder, lifted, where, neighbour) {
  for (const layer of holder.order === "listed" ? [] : lifted) {
    if (!clippedTo(layer) && !hasVaryingDepth(layer))
      setDepth(layer, depthRange(neighbour)[where === "above" ? 0 : 1]);
  }
  holder.layers.splice(holder.layers.indexOf(neighbour) + (where === "above" ? 1 : 0), 0, ...lifted);
}

/**
 * A depth that varies is its picture's, and cannot change. So the layers that such a one passes go round it.
 * @type {(holder: Scene, layer: Layer, where: Side, others: Layer[]) => void}
 */
function pass(holder, layer, where, others) {
  const passed = backToFront(holder).filter(
    (other) => others.includes(other) && !isWholly(holder, layer, where, other),
  );
  const ids = passed.filter(hasVaryingDepth).map(({ id }) => id);
  if (ids.length)
    throw new Problem(
      `${quoted([layer.id, ...ids])} have depths that vary, and meet by those. Give one a single depth first.`,
    );
  insert(
    holder,
    passed.flatMap((other) => lift(holder, other)),
    where === "above" ? "below" : "above",
    layer,
  );
}

/** @type {(holder: Scene, lifted: Layer[], where: Side, neighbour: Layer) => void} */
export function putBeside(holder, lifted, where, neighbour) {
  const order = backToFront(holder).filter((each) => !clippedTo(each));
  const at = order.indexOf(neighbour) + Number(where === "above");
  insert(holder, lifted, where, neighbour);
  for (const layer of lifted.filter((each) => hasVaryingDepth(each) && !clippedTo(each))) {
    const [behind, before] = [order.slice(0, at), order.slice(at)].map((some) =>
      some.filter((each) => !hasVaryingDepth(each)),
    );
    pass(holder, layer, "above", behind);
    pass(holder, layer, "below", before);
  }
}

/**
 * The layers keep their order among themselves.
 *
 * @type {(holder: Scene, ids: Set<string>, to: Move) => void}
 */
export function moveAmong(holder, ids, to) {
  const where = to === "front" || to === "forward" ? "above" : "below";
  const isAllTheWay = to === "front" || to === "back";
  const moving = new Set(holder.layers.filter(({ id }) => ids.has(id)).map((layer) => baseOf(holder, layer)));
  // Listed from the end that they move towards.
  const order = backToFront(holder).filter((each) => !clippedTo(each));
  if (where === "above") order.reverse();
  else if (holder.order !== "listed") order.sort((a, b) => depthRange(b)[1] - depthRange(a)[1]);
  const staying = order.filter((layer) => !moving.has(layer));
  const moves = order
    .filter((layer) => moving.has(layer))
    .map((layer) => ({ layer, ahead: staying.filter((other) => !isWholly(holder, layer, where, other)) }));
  for (const { layer, ahead } of moves.filter(({ ahead }) => ahead.length)) {
    const passed = isAllTheWay ? ahead : ahead.slice(-1);
    if (hasVaryingDepth(layer) && holder.order !== "listed") pass(holder, layer, where, passed);
    else insert(holder, lift(holder, layer), where, passed[0]);
  }
}

/** To the front or the back, the groups around them go too. @type {(ids: string[], to: Move) => void} */
function move(ids, to) {
  const around = to === "front" || to === "back" ? ids.flatMap((id) => placeOf(id).groups) : [];
  session().edit((scene) => {
    for (const holder of holdersOf(scene)) moveAmong(holder, new Set([...ids, ...around]), to);
  });
}

/** @param {Move} to */
export function reorder(to) {
  move(selectedRoots(), to);
  notePutBehind(selectedRoots(), to === "back" || to === "backward");
}

/**
 * A click does not undo a layer's being put behind another on purpose.
 *
 * @type {(ids: string[], isBehind: boolean) => void}
 */
export function notePutBehind(ids, isBehind) {
  const others = putBehind().filter((id) => !ids.includes(id) && doc().layers.has(id));
  const behind = isBehind ? [...others, ...ids] : others;
  remember(`behind/${doc().id}`, behind.length ? behind : null);
}

/** @returns {string[]} */
const putBehind = () => recall(`behind/${doc().id}`, []);

/**
 * Whether the order of a scene's or group's children is no more than what covers what.
 *
 * @param {Fields} holder
 */
export const isPlainStack = (holder) => holder.order !== "listed" && !holder.layout && !usesDepth(holder);

/** The area in which the bounds of two layers overlap. @type {(a: string, b: string) => number} */
function sharedArea(a, b) {
  const [[from, to], [otherFrom, otherTo]] = [a, b].map((id) => bounds(placeOf(id).corners));
  const side = (/** @type {number} */ axis) =>
    Math.max(0, Math.min(to[axis], otherTo[axis]) - Math.max(from[axis], otherFrom[axis]));
  return side(0) * side(1);
}

/** Whether something is meant to lie on it, as an avatar does on a card. @param {string} id */
function isBackdrop(id) {
  const order = drawingOrder(doc().pose);
  const inFront = order
    .slice(order.indexOf(layerOf(id)) + 1)
    .filter(({ layers, visible }) => !layers && visible !== false);
  return inFront.some(({ id: other }) => {
    const area = sharedArea(other, other);
    return (
      !placeOf(other).groups.includes(id) &&
      area <= sharedArea(id, id) &&
      sharedArea(id, other) >= MOSTLY * area
    );
  });
}

/**
 * What a click does, where it does no harm. A text that is behind something is nearly always meant to be.
 *
 * @param {string} id
 */
export function raise(id) {
  const path = [...placeOf(id).groups, id];
  const find = finder(doc().pose);
  const isHarmless = path.every((one) => isPlainStack(find(one).holder) && !putBehind().includes(one));
  if (state.raising && isHarmless && kindOf(layerOf(id)) !== "text" && !isBackdrop(id)) move([id], "front");
}
