// The fields that change what places a layer: pins, corners, and a row or column. Nothing should jump when they
// come or go.

import { inTurn } from "../turns.js";
import { same } from "./edits.js";
import { flows, pinsOf } from "./flow.js";
import { frame, hasMotion, readyToTurn, TURNING } from "./framing.js";
import { tidy } from "./geometry.js";
import { startFlow } from "./lining.js";
import { distancesOf, released } from "./pins.js";
import { Box } from "./placement.js";
import { reshape } from "./reshaping.js";
import { placingTracks } from "./stills.js";
import { assign, finder } from "./tree.js";

/** @typedef {import("./reshaping.js").Reshaping} Reshaping */

/** @param {Fields | null} pin */
const edgesOf = (pin) => [0, 1].flatMap((axis) => pinsOf({ pin }, axis));

/** @type {(open: Doc, id: string, pin: Fields | null) => Reshaping} */
function pinning(open, id, pin) {
  const shownBox = Box.of(open, id);
  const [had, offered] = [edgesOf(shownBox.layer.pin), distancesOf(shownBox)];
  const added = edgesOf(pin).filter((edge) => !had.includes(edge));
  const removed = had.filter((edge) => !edgesOf(pin).includes(edge));
  /** @type {Reshaping["change"]} */
  function change(still, { doc, shown }) {
    const [{ layer, holder }, box] = [finder(still)(id), Box.of(doc, id)];
    const [own, distances] = [{ ...layer.pin }, distancesOf(box)];
    for (const edge of removed) delete own[edge];
    for (const edge of added) {
      const typed = pin?.[edge];
      own[edge] = typeof typed === "number" ? tidy(distances[edge] + typed - offered[edge]) : typed;
    }
    assign(layer, released(box, edgesOf(own).length ? own : undefined));
    // A pinned layer no longer counts towards the box of a group that hugs its children.
    const isHugged = !holder.layers.some((other) => flows(other, holder));
    if (holder.id && layer.pin && isHugged)
      frame(/** @type {Layer} */ (/** @type {Fields} */ (holder)), shown);
  }
  const stays = added.every((edge) => pin?.[edge] === offered[edge]);
  const action = added.length ? "Pin" : "Unpin";
  return { action, ids: [id], held: stays ? [id] : [], change, isField: true, isRule: true };
}

/** @type {(id: string, isOn: boolean) => Reshaping} */
const cornering = (id, isOn) => ({
  action: isOn ? "Use corners" : "Remove the corners",
  ids: [id],
  held: isOn ? [id] : [],
  change: (still, { doc }) =>
    assign(finder(still)(id).layer, Box.of(doc, id)[isOn ? "asCorners" : "withoutCorners"]()),
  isField: true,
});

/** Corners take the place of `x` and the like, so whatever varies in those must first become corners too. @type {(session: Session, id: string) => Promise<boolean>} */
export async function readyToPull(session, id) {
  if (!(await readyToTurn(session, id))) return false;
  const [{ scene }, { flows }] = [session.doc, Box.of(session.doc, id)];
  const { layer } = finder(scene)(id);
  const varies =
    placingTracks(layer).length || Object.values(scene.sizes ?? {}).some(({ overrides }) => overrides?.[id]);
  return layer.corners || flows || !varies ? true : reshape(session, cornering(id, true));
}

/** @type {(open: Doc, id: Owner, direction?: "row" | "column") => Reshaping} */
function lining(open, id, direction) {
  const holderIn = (/** @type {Scene} */ scene) =>
    /** @type {Scene} */ (id === null ? scene : /** @type {Fields} */ (finder(scene)(id).layer));
  const children = holderIn(open.pose).layers.map((child) => child.id);
  const own = id === null ? [] : [id];
  const isShownSize = (/** @type {Fields} */ size, /** @type {Doc} */ shown) =>
    size.width === shown.width && size.height === shown.height;
  /** @type {Reshaping["change"]} */
  function change(still, { doc, shown, size }) {
    const holder = holderIn(still);
    if (id === null && size.layout && !isShownSize(size, shown)) return;
    if (direction) return startFlow(holder, shown, direction);
    for (const child of holder.layers.filter((one) => flows(one, holder)))
      assign(child, released(Box.of(doc, child.id)));
    delete holder.layout;
  }
  // A row or column is meant to move its layers. A group with no background has no box to be seen.
  // One that only changes its direction takes the box that its layers then need.
  const { layout, background } = holderIn(open.pose);
  const held = [...((direction ? !layout : background) ? own : []), ...(direction ? [] : children)];
  const action = direction ? `Make a ${direction}` : "Free the layers";
  return { action, ids: [...own, ...children], held, change, isField: true, isRule: Boolean(direction) };
}

/** The edit that must take the place of writing a value, if any. @type {(open: Doc, id: Owner, name: string, old: Json, value: Json) => Reshaping | undefined} */
function reshapingFor(open, id, name, old, value) {
  if (name === "layout") {
    const [was, is] = [old, value].map((layout) => (layout ? (layout.direction ?? "row") : undefined));
    return was === is ? undefined : lining(open, id, is);
  }
  if (id === null) return;
  if (name === "pin" && !same(edgesOf(old), edgesOf(value))) return pinning(open, id, value);
  if (name === "corners" && !old !== !value) return cornering(id, Boolean(value));
}

/**
 * Sets a field of a layer or of the scene.
 * @param {Session} session
 * @param {Owner} id
 * @param {string} name
 * @param {(old: Json) => Json} change
 * @param {() => void} write Writes the value and no more. For most fields that is all, and is done at once.
 * @returns {Promise<unknown> | undefined}
 */
export function arrange(session, id, name, change, write) {
  const { doc } = session;
  /** @type {Fields | undefined} */
  const owner = id === null ? doc.pose : doc.layers.get(id);
  const mayReshape = owner && ["layout", "pin", "corners"].includes(name);
  const edit = mayReshape && reshapingFor(doc, id, name, owner[name], change(structuredClone(owner[name])));
  const turns = id !== null && TURNING.includes(name) && owner?.layers?.some(hasMotion);
  if (!edit && !turns) return void write();
  return inTurn(async () => {
    if (!turns || (await readyToTurn(session, id))) await (edit ? reshape(session, edit) : write());
  });
}
