// Which layer is in front. A layer that moves takes the depth of the one that it passes and the place beside
// it, so the others stay put. A base and the layers clipped to it move as one.

import { recall, remember } from "../preferences.js";
import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, selectedRoots, session, state } from "../state.js";
import {
  backToFront,
  clippedTo,
  depthRange,
  finder,
  hasVaryingDepth,
  holdersOf,
  kindOf,
  setDepth,
  usesDepth,
} from "./tree.js";

/** @typedef {"front" | "back" | "forward" | "backward"} Move */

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

/** @type {(holder: Scene, lifted: Layer[], where: "above" | "below", neighbour: Layer) => void} */
export function putBeside(holder, lifted, where, neighbour) {
  for (const layer of holder.order === "listed" ? [] : lifted.filter((each) => !clippedTo(each))) {
    if (hasVaryingDepth(layer))
      throw new Problem(`The depth of “${layer.id}” varies, so its order is set by its depth field.`);
    setDepth(layer, depthRange(neighbour)[where === "above" ? 0 : 1]);
  }
  holder.layers.splice(holder.layers.indexOf(neighbour) + (where === "above" ? 1 : 0), 0, ...lifted);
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
  const staying = order.filter((layer) => !moving.has(layer));
  for (const layer of order.filter((layer) => moving.has(layer))) {
    const ahead = staying.filter((other) => order.indexOf(other) < order.indexOf(layer));
    const passed = ahead.at(isAllTheWay ? 0 : -1);
    if (passed) putBeside(holder, lift(holder, layer), where, passed);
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

/**
 * What a click does, where it does no harm. A text that is behind something is nearly always meant to be.
 *
 * @param {string} id
 */
export function raise(id) {
  const path = [...placeOf(id).groups, id];
  const find = finder(doc().pose);
  const isHarmless = path.every((one) => isPlainStack(find(one).holder) && !putBehind().includes(one));
  if (state.raising && isHarmless && kindOf(layerOf(id)) !== "text") move([id], "front");
}
