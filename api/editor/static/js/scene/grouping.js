// Moving layers in the list, and into and out of groups, while they stay where they are on the canvas.

import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, selectedRoots, update } from "../state.js";
import { boxOf } from "./commands.js";
import { edit } from "./session.js";
import { assign, backToFront, finder, freeId, hasVaryingDepth, kindOf, nearestDepth } from "./tree.js";

/** The fields of a group that its children can do without. */
const PLAIN = new Set(["id", "layers", "x", "y", "anchor", "scale", "rotation", "corners", "flip", "depth"]);

export async function group() {
  const ids = new Set(selectedRoots());
  const id = freeId("Group", doc().layers);
  const stored = await edit((scene) => {
    const find = finder(scene);
    const [holder, other] = new Set([...ids].map((member) => find(member).holder));
    if (other) throw new Problem("Only layers of the same group can be grouped.");
    if (!holder) return;
    const order = backToFront(holder);
    for (const layer of order) if (ids.has(layer.clip)) ids.add(layer.id);
    const front = /** @type {Layer} */ (
      order.findLast((layer) => ids.has(layer.id) && !layer.clip) ?? order[0]
    );
    const layers = holder.layers.filter((layer) => ids.has(layer.id));
    const made = { id, layers };
    // Members that blend with what is behind them must still reach it.
    const reachOut = layers.some(
      (layer) => (layer.blend ?? "normal") !== "normal" || kindOf(layer) === "adjust",
    );
    assign(made, {
      depth: nearestDepth(front),
      order: holder.order,
      blend: reachOut ? "pass-through" : null,
    });
    holder.layers = holder.layers.flatMap((layer) =>
      layer === front ? made : ids.has(layer.id) ? [] : layer,
    );
  });
  if (stored) update({ selection: [id] });
}

export async function ungroup() {
  const id = selectedRoots().find((selected) => layerOf(selected).layers);
  if (id === undefined) return;
  const members = backToFront(layerOf(id)).map((layer) => layer.id);
  const stored = await edit((scene) => {
    const find = finder(scene);
    const { layer, holder } = find(id);
    const lost = Object.keys(layer).filter(
      (name) => !PLAIN.has(name) && `${name} ${layer[name]}` !== "blend pass-through",
    );
    if (lost.length)
      throw new Problem(`Ungrouping would lose the group's ${lost.join(", ")}. Remove that first.`);
    const children = members.map((member) => rehome(find(member).layer, placeOf(id).origin, layer, holder));
    holder.layers.splice(holder.layers.indexOf(layer), 1, ...children);
  });
  if (stored) update({ selection: members });
}

/**
 * Puts a layer directly above or below another, or in front inside a group.
 * @param {string} id
 * @param {"above" | "below" | "inside"} where
 * @param {string} targetId
 */
export const relocate = (id, where, targetId) =>
  edit((scene) => {
    const find = finder(scene);
    const { layer, holder: from } = find(id);
    let { layer: target, holder } = find(targetId);
    if (where === "inside") {
      holder = /** @type {Scene} */ (/** @type {unknown} */ (target));
      target = backToFront(holder).at(-1) ?? layer;
    }
    while (target.clip) target = find(target.clip).layer;
    if (layer === target && holder === from) return;
    const followers = new Set([id]);
    for (const other of backToFront(from)) if (followers.has(other.clip)) followers.add(other.id);
    const moving = from.layers.filter((other) => followers.has(other.id));
    from.layers = from.layers.filter((other) => !followers.has(other.id));
    if (layer.clip !== target.id) delete layer.clip;
    // An empty group has no child to tell its origin by, and is taken to have its parent's.
    const { origin } = placeOf(target === layer ? targetId : target.id);
    for (const member of moving) rehome(member, origin, target, holder);
    holder.layers.splice(holder.layers.indexOf(target) + (where === "below" ? 0 : 1), 0, ...moving);
  });

/**
 * Gives a layer the placement and depth that it needs next to `neighbour`.
 * @param {Layer} layer
 * @param {Matrix} origin
 * @param {Layer} neighbour
 * @param {Scene} holder
 */
function rehome(layer, origin, neighbour, holder) {
  if (String(origin) !== String(placeOf(layer.id).origin)) assign(layer, boxOf(layer.id).rehomed(origin));
  if (holder.order === "listed" || layer.clip) return layer;
  const varying = [layer, neighbour].find(hasVaryingDepth);
  if (varying)
    throw new Problem(`The depth of “${varying.id}” varies, so its order is set by its depth field.`);
  assign(layer, { depth: neighbour.depth });
  return layer;
}
