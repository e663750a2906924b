// Moving layers into and out of groups, while they stay where they are on the canvas.

import { schemas } from "../form/schema.js";
import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, selectedRoots, session, update } from "../state.js";
import { boxOf } from "./commands.js";
import { same } from "./edits.js";
import { FLOW_FIELDS, flows, isPercentage, paddingOf, startFlow } from "./flow.js";
import { minus } from "./geometry.js";
import { baseOf, lift, notePutBehind, putBeside } from "./ordering.js";
import { released } from "./pins.js";
import {
  assign,
  backToFront,
  clippedTo,
  drawingOrder,
  finder,
  freeId,
  hasVaryingDepth,
  kindOf,
  nearestDepth,
  setDepth,
  unclip,
} from "./tree.js";

/** The fields of a group that its children can do without, or take over. */
const PLAIN = [
  ..."id layers x y width height anchor scale rotation corners flip snap order visible pickable".split(" "),
  ...["layout", "padding", "pin", ...FLOW_FIELDS],
];

/** @param {boolean} [asFlow] As a row or a column, whichever is nearer to how they lie. */
export function group(asFlow) {
  const ids = new Set(selectedRoots());
  const id = freeId("Group", doc().layers);
  session().edit((scene) => {
    const find = finder(scene);
    const [holder, other] = new Set([...ids].map((member) => find(member).holder));
    if (other) throw new Problem("Only layers of the same group can be grouped.");
    const order = backToFront(holder);
    for (const layer of order) if (ids.has(clippedTo(layer))) ids.add(layer.id);
    const front = baseOf(holder, /** @type {Layer} */ (order.findLast((layer) => ids.has(layer.id))));
    const layers = holder.layers.filter((layer) => ids.has(layer.id));
    if (layers.map(clippedTo).some((base) => base && !ids.has(base)))
      throw new Problem("A clipped layer can only be grouped together with its base.");
    const made = { id, layers };
    // Members that blend with what is behind them must still reach it.
    const reachOut = layers.some(
      (layer) => (layer.blend ?? "normal") !== "normal" || kindOf(layer) === "adjust",
    );
    assign(made, { order: holder.order, blend: reachOut ? "pass-through" : null });
    setDepth(made, nearestDepth(front));
    if (!holder.layout) for (const layer of layers) release(layer, holder);
    if (asFlow || layers.some((layer) => flows(layer, holder))) startFlow(made, doc());
    holder.layers = holder.layers.flatMap((layer) =>
      layer === front ? made : ids.has(layer.id) ? [] : layer,
    );
  });
  update({ selection: [id] });
}

export function ungroup() {
  const groups = selectedRoots().filter((id) => layerOf(id).layers);
  const members = groups.flatMap((id) => backToFront(layerOf(id)).map((layer) => layer.id));
  session().edit((scene) => {
    for (const id of groups) dissolve(finder(scene)(id));
  });
  update({ selection: members });
}

/** @type {(found: {layer: Layer, holder: Scene}) => void} */
function dissolve({ layer: group, holder }) {
  const matters = (/** @type {string} */ name) =>
    name === "depth"
      ? hasVaryingDepth(group)
      : !PLAIN.includes(name) &&
        group[name] !== "pass-through" &&
        !same(group[name] ?? undefined, schemas.Layer.properties[name]?.default ?? undefined);
  const lost = Object.keys(group).filter(matters);
  if (lost.length)
    throw new Problem(`Ungrouping would lose the group's ${lost.join(", ")}. Remove that first.`);

  const children = backToFront(group);
  const order = backToFront(holder);
  const [behind, before] = [order.slice(0, order.indexOf(group)), order.slice(order.indexOf(group) + 1)];
  const depthsOf = (/** @type {Layer[]} */ layers) =>
    layers.filter((layer) => !clippedTo(layer) && !hasVaryingDepth(layer)).map(nearestDepth);
  // Each child keeps its depth, as far as it then still lies between the group's neighbours.
  const [near, far] = [Math.max(0, ...depthsOf(before)), Math.min(1, ...depthsOf(behind))];
  const hasOwnDepths = group.order !== "listed" && children.some((child) => "depth" in child);
  for (const child of children) {
    rehome(child, placeOf(group.id).origin, group, holder);
    for (const name of ["visible", "pickable"]) if (group[name] === false) child[name] = false;
    if (holder.order === "listed" || clippedTo(child) || hasVaryingDepth(child)) continue;
    setDepth(child, hasOwnDepths ? Math.min(far, Math.max(near, nearestDepth(child))) : nearestDepth(group));
  }
  holder.layers = [...behind, ...children, ...before];
}

/**
 * Puts layers directly above or below another, or in front inside a group.
 * @param {string[]} ids
 * @param {"above" | "below" | "inside"} where
 * @param {string} targetId
 */
export function relocate(ids, where, targetId) {
  const rank = () => drawingOrder(doc().pose).findIndex(({ id }) => ids.includes(id));
  const was = rank();
  session().edit((scene) => {
    const find = finder(scene);
    const { layer: target, holder: around } = find(targetId);
    const holder = where === "inside" ? /** @type {Scene} */ (/** @type {unknown} */ (target)) : around;
    // An empty group has no child to tell its origin by, and is taken to have its parent's.
    const { origin } = placeOf((where === "inside" ? (holder.layers[0] ?? target) : target).id);
    const base = where === "inside" ? null : baseOf(holder, target);
    if (base && ids.includes(base.id)) return;
    const lifted = drawingOrder(scene)
      .filter(({ id }) => ids.includes(id))
      .flatMap((layer) => {
        const from = find(layer.id).holder;
        if (!from.layers.includes(layer)) return [];
        if (clippedTo(layer) !== base?.id) unclip(layer);
        return lift(from, layer).map((member) =>
          from === holder ? member : rehome(member, origin, from, holder),
        );
      });
    const neighbour = base ?? backToFront(holder).findLast((layer) => !clippedTo(layer));
    if (neighbour) putBeside(holder, lifted, where === "below" ? where : "above", neighbour);
    else holder.layers.push(...lifted);
  });
  notePutBehind(ids, rank() < was);
}

/**
 * Gives a layer that leaves its holder the fields that keep it as it is, placed from another origin.
 * @type {(layer: Layer, origin: Matrix, from: Fields, to: Fields) => Layer}
 */
function rehome(layer, origin, from, to) {
  if (!doc().isMeasured)
    throw new Problem("The service has not said where the layers lie. Try again when it is back.");
  release(layer, from);
  const box = boxOf(layer.id);
  if (!box.isFree || String(origin) !== String(box.placed.origin)) assign(layer, box.rehomed(origin));
  const inset = /** @type {Point} */ ([paddingOf(to, 0)[0], paddingOf(to, 1)[0]]);
  if (to.padding && layer.corners)
    layer.corners = layer.corners.map((/** @type {Point} */ corner) => minus(corner, inset));
  else if (to.padding) [layer.x, layer.y] = minus([layer.x ?? 0, layer.y ?? 0], inset);
  return layer;
}

/**
 * Writes down in pixels all that a layer has from its holder.
 *
 * @type {(layer: Layer, from: Fields) => void}
 */
function release(layer, from) {
  const box = boxOf(layer.id);
  if (!box.isFree) assign(layer, released(box));
  for (const size of /** @type {const} */ (["width", "height"])) {
    const fillsGroup = layer.fill && !layer[size] && from.id && from[size];
    if (fillsGroup || isPercentage(layer[size])) layer[size] = box.placed[size];
  }
}
