// Starting a row or column that is as near as can be to how its layers lie.

import { flows, hugs, paddingOf } from "./flow.js";
import { startOf } from "./framing.js";
import { bounds, minus, plus, tidy, times, within } from "./geometry.js";
import { Box, position } from "./placement.js";
import { assign, holderOf, kindOf } from "./tree.js";

/** The least and the greatest corner of a box before it is turned, in its holder's box. @typedef {Point[]} Span */

/** A layer that covers this much of its holder, both ways, is the backdrop of the others. */
const BACKDROP = 0.9;
/** Each with the share of the spare room that comes before a layer. */
const ALIGNMENTS = { start: 0, center: 0.5, end: 1 };

/** @type {(box: Box) => Span} */
function spanOf({ placed, quad, corner }) {
  const [middle, half] = [minus(within(quad, [0.5, 0.5]), corner), times([placed.width, placed.height], 0.5)];
  return [minus(middle, half), plus(middle, half)];
}

/** @type {(spans: Span[], axis: number) => number} */
const lengthOf = (spans, axis) => spans.reduce((sum, [from, to]) => sum + to[axis] - from[axis], 0);

/** The room between them, in all. @type {typeof lengthOf} */
const spareOf = (spans, axis) => lengthOf([bounds(spans.flat())], axis) - lengthOf(spans, axis);

/** How far one span is inside another: left and top, then right and bottom. @type {(inner: Span, outer: Span) => Point[]} */
const marginsOf = ([from, to], [start, end]) => [minus(from, start), minus(end, to)];

/** The alignment that they come nearest to having. @type {(spans: Span[], axis: number) => [string, number]} */
function alignmentOf(spans, axis) {
  /** @param {[string, number]} alignment */
  function scatter([, share]) {
    const edges = spans.map(([from, to]) => from[axis] + share * (to[axis] - from[axis]));
    return Math.round(Math.max(...edges) - Math.min(...edges));
  }
  return Object.entries(ALIGNMENTS).reduce((best, other) => (scatter(other) < scatter(best) ? other : best));
}

/** Pins those that lie behind the others, and gives the others. @type {(holder: Scene, boxes: Box[], whole: Span) => Box[]} */
function pinBackdrops(holder, boxes, whole) {
  const isBackdrop = (/** @type {Box} */ box) =>
    kindOf(box.layer) !== "text" &&
    [0, 1].every((axis) => lengthOf([spanOf(box)], axis) >= BACKDROP * lengthOf([whole], axis));
  if (holder.id && boxes.every(isBackdrop)) return boxes;
  for (const layer of holder.layers) {
    const box = boxes.find((one) => one.layer.id === layer.id);
    if (!box || !isBackdrop(box)) continue;
    const [left, top, right, bottom] = marginsOf(spanOf(box), whole)
      .flat()
      .map((margin) => tidy(margin));
    layer.pin = { left, top, right, bottom };
    if (layer.image && !(layer.width && layer.height)) layer.fit ??= "cover";
  }
  return boxes.filter((box) => !isBackdrop(box));
}

/** Lists some layers in their order along an axis. @type {(holder: Scene, boxes: Box[], axis: number) => void} */
function sortAlong(holder, boxes, axis) {
  const starts = new Map(boxes.map((box) => [box.layer.id, spanOf(box)[0][axis]]));
  const sorted = holder.layers
    .filter(({ id }) => starts.has(id))
    .sort((a, b) => Number(starts.get(a.id)) - Number(starts.get(b.id)));
  holder.layers = holder.layers.map((layer) => (starts.has(layer.id) && sorted.shift()) || layer);
}

/**
 * @param {Scene} holder A copy of the scene, or a group in it. A new group is put where its layers begin.
 * @param {Doc} doc
 * @param {"row" | "column"} [direction] By default, the way in which they spread most.
 */
export function startFlow(holder, doc, direction) {
  const old = holder.layout;
  holder.layout = { ...old, direction: direction ?? "row" };
  const all = holder.layers.filter((layer) => flows(layer, holder)).map(({ id }) => Box.of(doc, id));
  if (!all.length) return;
  const [{ room, inset, holder: around }] = all;
  const isNew = around.id !== holder.id;
  /** @type {Span} */
  const whole = isNew ? bounds(all.flatMap(spanOf)) : [[0, 0], room];
  if (isNew) assign(holder, position(plus(minus(whole[0], inset), startOf(doc, around.id))));
  const boxes = old ? all : pinBackdrops(holder, all, whole);
  if (!boxes.length) return;

  const spans = boxes.map(spanOf);
  const along = Number(direction ? direction === "column" : spareOf(spans, 1) > spareOf(spans, 0));
  const [across, gaps] = [1 - along, Math.max(1, spans.length - 1)];
  const isSized = (/** @type {number} */ axis) =>
    !isNew && !(holder.id && hugs(holder, holderOf(doc, holder.id), axis));
  const padded = paddingOf(holder, along).reduce((a, b) => a + b);
  const free = isSized(along) ? room[along] - padded - lengthOf(spans, along) : Number.POSITIVE_INFINITY;
  const wanted = old ? (old.gap ?? 0) : Math.round(spareOf(spans, along) / gaps);
  const gap = typeof wanted === "number" ? Math.max(0, Math.min(wanted, Math.floor(free / gaps))) : wanted;
  const [align, share] = alignmentOf(spans, across);
  assign(holder.layout, { direction: along ? "column" : "row", gap, ...(free < 0 && { wrap: true }) });
  if (old) return;
  holder.layout.align = align;
  sortAlong(holder, boxes, along);

  // Padding keeps them where they are, as far as there is room.
  const [before, after] = marginsOf(bounds(spans.flat()), whole);
  if (isSized(along)) [before[along], after[along]] = [Math.min(before[along], free - gap * gaps), 0];
  if (isSized(across)) {
    const offCentre = before[across] - after[across];
    const margins =
      share === 0.5 ? [offCentre, -offCentre] : [before[across] * (1 - share), after[across] * share];
    [before[across], after[across]] = free < 0 ? [0, 0] : margins;
  }
  const padding = [before[1], after[0], after[1], before[0]].map((side) => Math.max(0, Math.round(side)));
  if (padding.some(Boolean)) holder.padding ??= padding;
}
