// Moving layers into and out of groups, while they stay where they are on the canvas.

import { schemas } from "../form/schema.js";
import { notify } from "../notices.js";
import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, selectedRoots, session, update } from "../state.js";
import { boxOf } from "./commands.js";
import { same } from "./edits.js";
import { FLOW_FIELDS, flows, isPercentage } from "./flow.js";
import { frame, hasMotion, unsteady } from "./framing.js";
import { startFlow } from "./lining.js";
import { unlink } from "./links.js";
import { baseOf, crosses, lift, notePutBehind, putBeside } from "./ordering.js";
import { originIn, rehome } from "./rehoming.js";
import { reshape } from "./reshaping.js";
import { isPlacing } from "./stills.js";
import {
  assign,
  backToFront,
  clippedTo,
  drawingOrder,
  finder,
  freeId,
  hasVaryingDepth,
  holderOf,
  kindOf,
  nearestDepth,
  quoted,
  setDepth,
  unclip,
} from "./tree.js";

/** @typedef {import("./reshaping.js").Setting} Setting */

/** The fields of a group that its children can do without, or take over. */
const PLAIN = [
  ..."id layers x y width height anchor scale rotation corners flip snap order visible pickable".split(" "),
  ...["layout", "padding", "pin", ...FLOW_FIELDS],
];
const FILLING = { left: 0, top: 0, right: 0, bottom: 0 };

/**
 * A group has one depth, so what passes through a member's depth must join it. So must what is clipped to one.
 * @type {(holder: Scene, chosen: string[]) => Layer[]}
 */
function withCompanions(holder, chosen) {
  const members = holder.layers.filter(({ id }) => chosen.includes(id));
  const belongs = (/** @type {Layer} */ layer) =>
    members.some(
      (member) => member === layer || clippedTo(layer) === member.id || crosses(holder, layer, member),
    );
  const ids = holder.layers.filter(belongs).map(({ id }) => id);
  return ids.length > members.length ? withCompanions(holder, ids) : members;
}

/** @type {(holder: Scene, members: Layer[]) => string[]} */
function opticsLost(holder, members) {
  const bases = members.filter((layer) => !clippedTo(layer));
  const isFlat = bases.every(
    (layer) => !hasVaryingDepth(layer) && nearestDepth(layer) === nearestDepth(bases[0]),
  );
  return ["lens", "fog", "camera"]
    .filter((name) => holder[name] && !isFlat)
    .map((name) => `The ${name} will take the whole group to lie at one depth.`);
}

/** @param {boolean} [asFlow] As a row or a column, whichever is nearer to how they lie. */
export async function group(asFlow) {
  const [chosen, open, id] = [selectedRoots(), session(), freeId("Group", doc().layers)];
  const [around, other] = new Set(chosen.map((member) => holderOf(doc(), member)));
  if (other) throw new Problem("Only layers of the same group can be grouped.");
  const members = withCompanions(around, chosen);
  const ids = members.map((layer) => layer.id);
  if (members.map(clippedTo).some((base) => base && !ids.includes(base)))
    throw new Problem("A clipped layer can only be grouped together with its base.");

  /** @param {Scene} scene */
  function gather(scene) {
    const { holder } = finder(scene)(ids[0]);
    const front = baseOf(
      holder,
      /** @type {Layer} */ (backToFront(holder).findLast((layer) => ids.includes(layer.id))),
    );
    /** @type {Layer & Scene} */
    const made = { id, layers: holder.layers.filter((layer) => ids.includes(layer.id)) };
    // Members that blend with what is behind them must still reach it.
    const reachOut = made.layers.some(
      (layer) => (layer.blend ?? "normal") !== "normal" || kindOf(layer) === "adjust",
    );
    assign(made, { order: holder.order, blend: reachOut ? "pass-through" : null });
    setDepth(made, nearestDepth(front));
    holder.layers = holder.layers.flatMap((layer) =>
      layer === front ? made : ids.includes(layer.id) ? [] : layer,
    );
    return { made, holder };
  }

  /** @type {(still: Scene, setting: Setting) => void} */
  function change(still, { shown, written }) {
    const { made, holder } = gather(still);
    const flowing = made.layers.filter((layer) => flows(layer, holder));
    if (asFlow) startFlow(made, shown);
    else if (flowing.length) {
      // It takes their part of the row or column, and lays them out as that did.
      const { layout } = finder(written)(ids[0]).holder;
      const grow = flowing.reduce((sum, layer) => sum + (layer.grow ?? 0), 0);
      const isAll = !holder.layers.some((layer) => layer !== made && flows(layer, holder));
      assign(made, {
        layout: structuredClone(layout),
        grow: grow || (isAll ? 1 : null),
        align_self: "stretch",
      });
    } else if (
      made.layers.some(({ pin, x, y, width, height }) => pin || [x, y, width, height].some(isPercentage))
    ) {
      // It fills its holder, so that their pins and percentages mean what they did.
      assign(made, { pin: { ...FILLING }, padding: finder(written)(ids[0]).holder.padding });
      if (holder.id) frame(/** @type {Layer & Scene} */ (holder), shown);
    }
  }

  const losses = opticsLost(around, members);
  const isPlain =
    !asFlow &&
    !losses.length &&
    !doc().scene.sizes &&
    ids.map(boxOf).every(({ isFree, layer }) => isFree && ![layer.width, layer.height].some(isPercentage));
  const added = members
    .filter((layer) => !chosen.includes(layer.id) && !clippedTo(layer))
    .map((layer) => layer.id);
  if (isPlain) open.edit(gather);
  else if (!(await reshape(open, { action: "Group", ids, change, losses }))) return;
  if (open.doc === doc()) update({ selection: [id] });
  if (added.length)
    notify({ text: `${quoted(added)} joined the group too, so that what was in front stays in front.` });
}

export async function ungroup() {
  const [open, groups] = [session(), selectedRoots().filter((id) => layerOf(id).layers)];
  const ids = groups.flatMap((id) => backToFront(layerOf(id)).map((layer) => layer.id));
  /** @type {(still: Scene, setting: Setting) => void} */
  function change(still, { doc, written }) {
    for (const id of groups) {
      requirePlain(finder(written)(id).layer);
      const { layer, holder } = finder(still)(id);
      dissolve(layer, holder, doc);
      unlink(still, [layer]);
    }
  }
  const isDone = await reshape(open, { action: "Ungroup", ids: [...groups, ...ids], held: ids, change });
  if (isDone && open.doc === doc()) update({ selection: ids });
}

/** @param {Layer} group */
function requirePlain({ animate = {}, ...group }) {
  const matters = (/** @type {string} */ name) =>
    name === "depth"
      ? hasVaryingDepth(group)
      : !PLAIN.includes(name) &&
        group[name] !== "pass-through" &&
        !same(group[name] ?? undefined, schemas.Layer.properties[name]?.default ?? undefined);
  const tracks = Object.keys(animate).filter((path) => !isPlacing(path) || path.startsWith("camera"));
  const lost = [...Object.keys(group).filter(matters), ...tracks.map((path) => `keyframes of ${path}`)];
  if (lost.length)
    throw new Problem(`Ungrouping would lose the group's ${lost.join(", ")}. Remove that first.`);
}

/** @type {(group: Layer, holder: Scene, doc: Doc) => void} */
function dissolve(group, holder, doc) {
  const children = backToFront(group);
  const order = backToFront(holder);
  const [behind, before] = [order.slice(0, order.indexOf(group)), order.slice(order.indexOf(group) + 1)];
  const depthsOf = (/** @type {Layer[]} */ layers) =>
    layers.filter((layer) => !clippedTo(layer) && !hasVaryingDepth(layer)).map(nearestDepth);
  // Each child keeps its depth, as far as it then still lies between the group's neighbours.
  const [near, far] = [Math.max(0, ...depthsOf(before)), Math.min(1, ...depthsOf(behind))];
  const hasOwnDepths = group.order !== "listed" && children.some((child) => "depth" in child);
  const { origin, groups } = /** @type {Placed} */ (doc.placed.get(group.id));
  for (const child of children) {
    rehome(child, doc, groups, origin);
    for (const name of ["visible", "pickable"]) if (group[name] === false) child[name] = false;
    if (holder.order === "listed" || clippedTo(child) || hasVaryingDepth(child)) continue;
    setDepth(child, hasOwnDepths ? Math.min(far, Math.max(near, nearestDepth(child))) : nearestDepth(group));
  }
  // In a row or column, the list is also the order along it.
  holder.layers = holder.layout
    ? holder.layers.flatMap((layer) => (layer === group ? (group.layers ?? []) : layer))
    : [...behind, ...children, ...before];
}

/**
 * Puts layers directly above or below another, or in front inside a group.
 * @param {string[]} ids
 * @param {"above" | "below" | "inside"} where
 * @param {string} targetId
 */
export async function relocate(ids, where, targetId) {
  const open = session();
  const rank = () => drawingOrder(open.doc.pose).findIndex(({ id }) => ids.includes(id));
  const was = rank();
  const groups = [...placeOf(targetId).groups, ...(where === "inside" ? [targetId] : [])];

  /** @type {(scene: Scene, arrive?: (layer: Layer) => void) => void} */
  function move(scene, arrive) {
    const find = finder(scene);
    const { layer: target, holder: around } = find(targetId);
    const holder = where === "inside" ? /** @type {Layer & Scene} */ (target) : around;
    const base = where === "inside" ? null : baseOf(holder, target);
    if (base && ids.includes(base.id)) return;
    const lifted = drawingOrder(scene)
      .filter(({ id }) => ids.includes(id))
      .flatMap((layer) => {
        const from = find(layer.id).holder;
        if (!from.layers.includes(layer)) return [];
        if (clippedTo(layer) !== base?.id) unclip(layer);
        const members = lift(from, layer);
        for (const member of from === holder ? [] : members) arrive?.(member);
        return members;
      });
    const neighbour = base ?? backToFront(holder).findLast((layer) => !clippedTo(layer));
    if (neighbour) putBeside(holder, lifted, where === "below" ? where : "above", neighbour);
    else holder.layers.push(...lifted);
  }

  const leaving = ids.filter((id) => !same(placeOf(id).groups, groups));
  const held = leaving.flatMap((id) =>
    lift({ ...holderOf(doc(), id) }, layerOf(id)).map((layer) => layer.id),
  );
  // The children of a group in perspective are fitted into its corners, whatever their bounds.
  const framed = unsteady(doc(), [
    ...new Set([...groups, ...leaving.flatMap((id) => placeOf(id).groups)]),
  ]).filter((id) => layerOf(id).corners || [id, ...leaving].map(layerOf).some(hasMotion));
  /** @type {(still: Scene, setting: Setting) => void} */
  function change(still, { doc, shown }) {
    move(still, (layer) => rehome(layer, doc, groups, originIn(doc, groups.at(-1))));
    for (const id of framed) frame(finder(still)(id).layer, shown);
  }
  if (leaving.length) await reshape(open, { action: "Move", ids: [...held, targetId], held, change });
  else open.edit(move);
  if (open.doc === doc()) notePutBehind(ids, rank() < was);
}
