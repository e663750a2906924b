// The fields of a layer that goes to another group. Its shape is worked out here, and its place is then settled.

import { AXES, isPercentage, pinsOf } from "./flow.js";
import { boxOnto, tidy } from "./geometry.js";
import { released } from "./pins.js";
import { Box } from "./placement.js";
import { assign } from "./tree.js";

/** The space in which the children of a group, or of the scene, are placed. @type {(doc: Doc, id?: string) => Matrix} */
export function originIn(doc, id) {
  const [child] = (id === undefined ? doc.pose : doc.layers.get(id))?.layers ?? [];
  const { width, height, corners, origin } = /** @type {Placed} */ (doc.placed.get(child?.id ?? id));
  return child ? origin : boxOnto([width, height], corners);
}

/**
 * @param {Layer} layer In a copy of the scene.
 * @param {Doc} doc
 * @param {string[]} groups Those around its new place, from the outermost.
 * @param {Matrix} origin That of its new place.
 */
export function rehome(layer, doc, groups, origin) {
  const box = Box.of(doc, layer.id);
  /** @type {(ids: string[], others: string[]) => Layer[]} */
  const only = (ids, others) =>
    ids.filter((id) => !others.includes(id)).map((id) => /** @type {Layer} */ (doc.layers.get(id)));
  const [left, joined] = [only(box.placed.groups, groups), only(groups, box.placed.groups)];
  const turnOf = (/** @type {Layer[]} */ some) => some.reduce((sum, { rotation = 0 }) => sum + rotation, 0);
  const isSkewed = [...left, ...joined].some(
    ({ corners, flip, scale }) => corners || flip || Array.isArray(scale),
  );
  const own = { ...layer };

  // Through groups that stretch with their holder, its own pins still hold. Out of a pinned one, it takes that one's.
  const follows = [0, 1].map((axis) =>
    [...left, ...joined].every((group) => pinsOf(group, axis).length === 2),
  );
  const edges = [0, 1].flatMap((axis) => {
    const inherited = joined.length ? [] : pinsOf(left[0], axis);
    return follows[axis] ? pinsOf(own, axis) : inherited.length === 1 ? inherited : [];
  });
  const pin =
    edges.length && !own.corners
      ? Object.fromEntries(edges.map((edge) => [edge, own.pin?.[edge] ?? 0]))
      : undefined;

  if (!box.isFree) assign(layer, released(box, pin));
  assign(layer, { pin });
  if (!box.isFree || String(origin) !== String(box.placed.origin))
    assign(layer, box.rehomed(origin, isSkewed ? null : turnOf(left) - turnOf(joined)));
  for (const [axis, { position, size }] of AXES.entries()) {
    if (follows[axis] && isPercentage(own[position]) && !layer.corners) layer[position] = own[position];
    if (!follows[axis] && isPercentage(own[size]))
      layer[size] = tidy(axis ? box.placed.height : box.placed.width);
  }
}
