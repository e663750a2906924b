// Layers that get their place from their parent: in a row or column, or pinned to its edges.

import { tidy } from "./geometry.js";
import { dropTrack } from "./keyframes.js";
import { clippedTo, holderOf, holdersOf, kindOf } from "./tree.js";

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

/** Whether a group takes a side from its children. @type {(group: Fields, holder: Fields, axis: number) => boolean} */
export function hugs(group, holder, axis) {
  if (group[AXES[axis].size] || pinsOf(group, axis).length === 2) return false;
  if (!flows(/** @type {Layer} */ (group), holder)) return true;
  const { direction, align = "stretch" } = holder.layout;
  return axis === Number(direction === "column") ? !group.grow : (group.align_self ?? align) !== "stretch";
}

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
        for (const path of Object.keys(layer.animate ?? {}))
          if (path.split(".")[0] === name) dropTrack(layer, path);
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

/** The sides of an image that its file decides, as they are now. With those, another file gets the same box. @type {(doc: Doc, layer: Layer) => Fields} */
export function looseSides(doc, layer) {
  const placed = doc.placed.get(layer.id);
  if (!placed || placed.isGuess || flows(layer, holderOf(doc, layer.id))) return {};
  const loose = AXES.filter(({ size }, axis) => !layer[size] && pinsOf(layer, axis).length < 2);
  return Object.fromEntries(
    loose.map(({ size }) => [size, tidy(size === "width" ? placed.width : placed.height)]),
  );
}
