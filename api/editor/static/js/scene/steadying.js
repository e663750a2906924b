// A group with no size takes its box from its children, and is turned, scaled and pulled by that box. So a
// change to one child would shift or squash the others. The group's own placement makes up for it.

import { isPercentage } from "./flow.js";
import { bounds, minus, plus, project, unproject } from "./geometry.js";
import { Box } from "./placement.js";
import { kindOf } from "./tree.js";

/** @param {Layer} group */
export const turnsOnItsBox = (group) =>
  Boolean(group.rotation || group.scale || group.flip || group.anchor || group.corners) &&
  !(group.width && group.height) &&
  !(group.layout || group.pin || [group.x, group.y].some(isPercentage));

/**
 * The changes to groups that leave their children's space as it was.
 * @param {Map<string, Layer>} old The layers before the edit.
 * @param {Map<string, Placed>} placed Where they lay.
 * @param {Layer[]} groups As they are after it: those to hold still, each before the groups in it.
 * @param {(child: Layer, space: Matrix) => Quad} quadOf A child's new box, in its group's old space.
 */
export function holdStill(old, placed, groups, quadOf) {
  const at = (/** @type {string} */ id) => /** @type {Placed} */ (placed.get(id));
  const counted = (/** @type {Layer} */ { layers = [] }) =>
    layers.filter((child) => kindOf(child) !== "adjust" && !child.pin);
  /** @type {Map<Owner, Change>} */
  const changes = new Map();
  for (const group of groups.toReversed()) {
    const [before, after] = [counted(/** @type {Layer} */ (old.get(group.id))), counted(group)];
    if (!before.length || !after.length || group.layout) continue;
    const space = at(before[0].id).origin;
    const inSpace = (/** @type {Quad} */ quad) => quad.map((corner) => unproject(space, corner));
    const was = bounds(before.flatMap(({ id }) => inSpace(at(id).corners)));
    const is = bounds(
      after.flatMap((child) => {
        const steadied = changes.get(child.id)?.corners;
        return steadied ? inSpace(steadied) : quadOf(child, space);
      }),
    );
    // Each corner of the box follows the two edges of the bounds that it lies on.
    const corners = inSpace(at(group.id).corners);
    const [least, most] = bounds(corners);
    const shifts = corners.map((corner) => {
      const edge = (/** @type {0 | 1} */ axis) => Number(corner[axis] > (least[axis] + most[axis]) / 2);
      const [dx, dy] = [minus(is[edge(0)], was[edge(0)])[0], minus(is[edge(1)], was[edge(1)])[1]];
      return /** @type {Point} */ ([group.width ? 0 : dx, group.height ? 0 : dy]);
    });
    const quad = corners.map((corner, index) => project(space, plus(corner, shifts[index])));
    const change = new Box(group, at(group.id)).refitted(quad, shifts);
    changes.set(group.id, turnsOnItsBox(group) ? change : { ...change, fields: {} });
  }
  return [...changes.values()].filter(({ fields }) => Object.keys(fields).length);
}

/** A gesture's changes, with those that its groups need. @type {(doc: Doc, changes: Change[]) => Change[]} */
export function steadied({ layers, placed }, changes) {
  const around = new Set(changes.flatMap(({ id }) => placed.get(id ?? "")?.groups ?? []));
  const groups = [...layers.values()].filter(({ id }) => around.has(id));
  if (!groups.some(turnsOnItsBox)) return changes;
  const moved = new Map(changes.map(({ id, corners }) => [id, corners]));
  /** @type {(child: Layer, space: Matrix) => Quad} */
  const quadOf = ({ id }, space) =>
    (moved.get(id) ?? placed.get(id)?.corners ?? []).map((corner) => unproject(space, corner));
  return [...changes, ...holdStill(layers, placed, groups, quadOf)];
}
