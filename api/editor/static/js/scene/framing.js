// A group with no size takes its box from its children. Where something hangs on that box, a pin inside it or a
// turn about its middle, a child that moves would move the others. Such a group is given its present box for good.

import { AXES, hugs, longer } from "./flow.js";
import { bounds, minus, plus, tidy, within } from "./geometry.js";
import { anchorPoint, positionInPixels } from "./pins.js";
import { Box } from "./placement.js";
import { reshape } from "./reshaping.js";
import { placingTracks } from "./stills.js";
import { finder, holderOf, kindOf, walk } from "./tree.js";

/** The fields by which a group's box decides where its children are seen. */
export const TURNING = ["rotation", "anchor", "flip", "corners"];

/** @type {(layer: Layer, axis: number) => number} */
const scaleOf = ({ scale }, axis) => [scale ?? 1].flat().at(-axis);

/** The top left of what a group hugs, in the `x` and `y` of its children. @type {(doc: Doc, id?: string) => Point} */
export function startOf(doc, id) {
  if (id === undefined) return [0, 0];
  const { layer: group, holder, placed } = Box.of(doc, id);
  const child = group.layout ? null : group.layers?.find((one) => !one.pin && kindOf(one) !== "adjust");
  if (!child) return [0, 0];
  // The engine may have shifted the children's space. One child's fields, beside its box, tell by how much.
  const box = Box.of(doc, child.id);
  const quad = box.placed.corners.map((corner) => box.local(corner));
  const [start, size] = [startOf(doc, child.id), [box.placed.width, box.placed.height]];
  const written = /** @type {Point} */ (
    [0, 1].map(
      (axis) =>
        positionInPixels(box, axis) +
        (child.anchor ? 0 : (start[axis] + size[axis] / 2) * scaleOf(child, axis)),
    )
  );
  const shift = child.corners
    ? minus(child.corners[0], quad[0])
    : minus(written, within(quad, anchorPoint(child.anchor)));
  const least = plus(plus(bounds(placed.corners.map((corner) => box.local(corner)))[0], box.inset), shift);
  return /** @type {Point} */ (least.map((value, axis) => (hugs(group, holder, axis) ? tidy(value) : 0)));
}

/** Gives a group in a still the size that it has in `shown`. @type {(group: Layer, shown: Doc) => void} */
export function frame(group, shown) {
  const [{ layer, holder, placed, flows, room }, start] = [Box.of(shown, group.id), startOf(shown, group.id)];
  for (const [axis, { position, size }] of AXES.entries()) {
    if (!hugs(layer, holder, axis)) continue;
    group[size] = Math.max(1, tidy(axis ? placed.height : placed.width));
    if (!start[axis]) continue;
    for (const child of group.layers ?? []) {
      if (child.corners) for (const corner of child.corners) corner[axis] = tidy(corner[axis] - start[axis]);
      else child[position] = longer(child[position], -start[axis], 1);
    }
    if (!(group.anchor || group.corners || flows))
      group[position] = longer(group[position], start[axis] * scaleOf(group, axis), room[axis]);
  }
}

/** @param {Layer} group */
const turns = (group) =>
  TURNING.some((name) => group[name] || placingTracks(group).some(([path]) => path.startsWith(name)));

/** @param {Layer} layer */
export const hasMotion = (layer) => walk([layer]).some((one) => placingTracks(one).length);

/**
 * Those of some layers that are groups, hug their children and turn on that box.
 * @type {(doc: Doc, ids: string[], turning?: string) => string[]}
 */
export const unsteady = (doc, ids, turning) =>
  ids.filter((id) => {
    const group = /** @type {Layer} */ (doc.layers.get(id));
    return (
      group.layers &&
      !group.layout &&
      (id === turning || turns(group)) &&
      [0, 1].some((axis) => hugs(group, holderOf(doc, id), axis))
    );
  });

/** Frames some groups, as an edit that moves nothing. @type {(session: Session, ids: string[]) => Promise<boolean>} */
export async function frameAll(session, ids) {
  /** @type {import("./reshaping.js").Reshaping["change"]} */
  function change(still, { shown }) {
    for (const id of ids) frame(finder(still)(id).layer, shown);
  }
  return !ids.length || reshape(session, { action: "Go on", ids, change });
}

/** Before a group is turned, so that what moves in it does not shake the rest. @type {(session: Session, id: string) => Promise<boolean>} */
export const readyToTurn = (session, id) =>
  frameAll(
    session,
    finder(session.doc.scene)(id).layer.layers?.some(hasMotion) ? unsteady(session.doc, [id], id) : [],
  );
