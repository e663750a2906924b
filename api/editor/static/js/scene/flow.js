// Layers that get their place from their parent: in a row or column, or pinned to its edges.

import { bounds, minus, plus, tidy, times, unproject, within } from "./geometry.js";
import { assign, clippedTo, holdersOf, kindOf } from "./tree.js";

/** The fields that belong to each axis. */
export const AXES = [
  { position: "x", size: "width", edges: ["left", "right"] },
  { position: "y", size: "height", edges: ["top", "bottom"] },
];
export const FLOW_FIELDS = ["grow", "shrink", "align_self"];

/** @type {(layer: Layer, holder: Fields) => boolean} */
export const flows = (layer, holder) =>
  Boolean(holder.layout) && !layer.pin && !clippedTo(layer) && kindOf(layer) !== "adjust";

/** The edges that a layer is pinned to along an axis. @type {(layer: Fields, axis: number) => string[]} */
export const pinsOf = ({ pin }, axis) => AXES[axis].edges.filter((edge) => pin?.[edge] != null);

/** The fields that a layer cannot have where it is. @type {(layer: Layer, holder: Fields) => string[]} */
export function overruled(layer, holder) {
  if (flows(layer, holder)) return ["x", "y", "corners"];
  const pinned = AXES.flatMap(({ position, size }, axis) =>
    [position, size].slice(0, pinsOf(layer, axis).length),
  );
  return [...FLOW_FIELDS, ...pinned, ...(layer.pin ? ["corners"] : [])];
}

/** Drops them from every layer, so that no edit has to mind where it puts one. @param {Scene} scene */
export function conform(scene) {
  for (const holder of holdersOf(scene)) {
    for (const layer of holder.layers) {
      for (const name of overruled(layer, holder)) {
        if (layer[name]) delete layer[name];
        delete layer.animate?.[name];
      }
    }
  }
}

/** Before and after, along one axis. @type {(holder: Fields, axis: number) => Point} */
export function paddingOf({ padding }, axis) {
  const [top, right = top, bottom = top, left = right] = [padding ?? 0].flat();
  return axis ? [top, bottom] : [left, right];
}

/** @param {Json} length */
export const isPercentage = (length) => typeof length === "string";

/**
 * A length in the same unit, some pixels longer.
 *
 * @type {(length: Json, pixels: number, whole: number) => Json}
 */
export const longer = (length, pixels, whole) =>
  isPercentage(length)
    ? `${tidy(Number.parseFloat(length) + (100 * pixels) / whole)}%`
    : tidy((length ?? 0) + pixels);

/**
 * The least and the greatest corner of a box before it is turned, in the space that it is placed in.
 *
 * @param {Placed} placed
 */
function localBounds({ origin, corners, width, height }) {
  const [middle, half] = [unproject(origin, within(corners, [0.5, 0.5])), times([width, height], 0.5)];
  return [minus(middle, half), plus(middle, half)];
}

/**
 * Starts a row or column that is as near as can be to how the children lie now.
 * @param {Fields} holder A copy of the scene, or a group in it.
 * @param {Doc} doc
 * @param {"row" | "column"} [direction] By default, the way in which they spread most.
 */
export function startFlow(holder, doc, direction) {
  /** @type {Layer[]} */
  const members = holder.layers.filter((/** @type {Layer} */ layer) => flows(layer, { layout: true }));
  const spans = new Map(
    members.map((layer) => [layer, localBounds(/** @type {Placed} */ (doc.placed.get(layer.id)))]),
  );
  if (!members.length) return assign(holder, { layout: { direction: direction ?? "row" } });
  const spanOf = (/** @type {Layer} */ layer) => /** @type {Point[]} */ (spans.get(layer));
  const [least, most] = bounds(members.flatMap(spanOf));
  const gapAlong = (/** @type {number} */ axis) =>
    members.reduce(
      (room, layer) => room - (spanOf(layer)[1][axis] - spanOf(layer)[0][axis]),
      most[axis] - least[axis],
    );
  const axis = Number(direction ? direction === "column" : gapAlong(1) > gapAlong(0));
  const sorted = members.toSorted((a, b) => spanOf(a)[0][axis] - spanOf(b)[0][axis]);
  holder.layers = holder.layers.map((/** @type {Layer} */ layer) =>
    spans.has(layer) ? sorted.shift() : layer,
  );
  const gap = Math.max(0, Math.round(gapAlong(axis) / Math.max(1, members.length - 1)));
  holder.layout = { direction: axis ? "column" : "row", gap, align: "start" };
  // A group that hugs its children will have them at its origin.
  for (const [axis, { position, size }] of holder.id && !holder.anchor ? AXES.entries() : []) {
    const shift = least[axis] - paddingOf(holder, axis)[0];
    if (!holder[size] && !isPercentage(holder[position]))
      holder[position] = longer(holder[position], shift, 0);
  }
}
