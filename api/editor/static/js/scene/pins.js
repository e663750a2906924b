// Between pixels, and the pins and percentages by which a box may be placed instead.

import { AXES, isPercentage, longer, paddingOf, pinsOf } from "./flow.js";
import { minus, tidy, within } from "./geometry.js";

/** @typedef {import("./placement.js").Box} Box */

/** As fractions of the box. @type {(anchor: Json) => Point} */
export function anchorPoint(anchor = "center") {
  if (Array.isArray(anchor)) return [anchor[0], anchor[1]];
  const side = (/** @type {string} */ first, /** @type {string} */ last) =>
    anchor.includes(first) ? 0 : anchor.includes(last) ? 1 : 0.5;
  return [side("left", "right"), side("top", "bottom")];
}

/** What a percentage of a position or a size counts from. @type {(box: Box, axis: number) => number} */
const wholeOf = ({ layer, holder, room }, axis) =>
  room[axis] - (layer.pin ? 0 : paddingOf(holder, axis).reduce((a, b) => a + b));

/** @type {(box: Box, axis: number) => number} */
export function positionInPixels(box, axis) {
  const value = box.layer[AXES[axis].position] ?? 0;
  return isPercentage(value) ? (Number.parseFloat(value) * wholeOf(box, axis)) / 100 : value;
}

/** How far the unturned box is from each of its parent's edges. @type {(box: Box) => Record<string, number>} */
export function distancesOf(box) {
  const size = [box.placed.width, box.placed.height];
  const pivot = minus(within(box.quad, anchorPoint(box.layer.anchor)), box.corner);
  const [left, top] = anchorPoint(box.layer.anchor).map((share, axis) => pivot[axis] - share * size[axis]);
  const [right, bottom] = [box.room[0] - left - size[0], box.room[1] - top - size[1]];
  return { left: tidy(left), top: tidy(top), right: tidy(right), bottom: tidy(bottom) };
}

/**
 * The fields that keep the box where it is when its parent no longer places it.
 * @param {Box} box
 * @param {Fields} [pin] The pins that it keeps.
 */
export function released(box, pin) {
  /** @type {Fields} */
  const fields = { pin };
  for (const [axis, { position, size }] of AXES.entries()) {
    const [had, has] = [pinsOf(box.layer, axis).length, pinsOf({ pin }, axis).length];
    if (!has && !box.layer.corners && (had || box.holder.layout || !pin))
      fields[position] = tidy(box.position[axis] - box.inset[axis]);
    const wasGiven = had === 2 || (box.flows && (box.layer.grow || (box.layer.fill && !box.layer[size])));
    if (has < 2 && wasGiven) fields[size] = tidy(axis ? box.placed.height : box.placed.width);
  }
  return fields;
}

/**
 * Takes pixels, as for a free layer, and gives the pins and percentages that this one has.
 *
 * @type {(box: Box, wanted: Fields) => Fields}
 */
export function inOwnTerms(box, wanted) {
  const { layer, placed, room } = box;
  const fields = { ...wanted };
  for (const [axis, { position, size, edges }] of AXES.entries()) {
    const inner = wholeOf(box, axis);
    const side = axis ? placed.height : placed.width;
    const growth = size in wanted ? wanted[size] - side : 0;
    if (size in wanted && isPercentage(layer[size])) fields[size] = longer(layer[size], growth, inner);
    if (box.isFree || !(position in wanted)) continue;
    const [shift, pins] = [wanted[position] - box.position[axis], pinsOf(layer, axis)];
    if (!pins.length && !box.flows) fields[position] = longer(layer[position], shift, inner);
    else delete fields[position];
    if (pins.length === 2) delete fields[size];
    // Pins hold the box as it is before its scale, which is about its middle.
    const [was, is] = [layer, { ...layer, ...wanted }].map(({ scale }) => [scale ?? 1].flat().at(-axis) - 1);
    const rescaled = ((side + growth) * is - side * was) / 2;
    const start = layer.anchor ? shift - anchorPoint(layer.anchor)[axis] * growth : shift + rescaled;
    for (const edge of pins) {
      const by = edge === edges[0] ? start : -start - growth;
      fields.pin = { ...(fields.pin ?? layer.pin), [edge]: longer(layer.pin[edge], by, room[axis]) };
    }
  }
  return fields;
}
