// What each kind of drag makes of the pointer. Shift constrains or frees it, and Alt stops snapping.

import { readyToPull } from "../scene/arranging.js";
import { boxOf } from "../scene/commands.js";
import { flows } from "../scene/flow.js";
import { readyToTurn } from "../scene/framing.js";
import { dot, heading, minus, plus, tidy, times, within } from "../scene/geometry.js";
import { movable, placeOf, session } from "../state.js";
import { awaited } from "../turns.js";
import { hold, toCanvas } from "./camera.js";
import { linesOf, snapper } from "./snapping.js";

/** @typedef {import("../scene/placement.js").Box} Box */

const LEAST_SIDE = 8;
const TURN_STEP = 15;
const TURN_REACH = 3;

/** How far the pointer has come, in canvas pixels. @param {Pointer} start */
function travelFrom(start) {
  const from = toCanvas(start.at);
  return (/** @type {Pointer} */ pointer) => minus(toCanvas(pointer.at), from);
}

/** Waits for an edit that a drag needs first, and for the boxes after it. @param {Promise<boolean>} edit */
async function prepared(edit) {
  const isMade = await edit;
  await awaited(session().measure());
  return isMade;
}

/** @type {(start: Pointer) => Plan<Pointer>} */
export function panning(start) {
  const held = toCanvas(start.at);
  return {
    follow({ at }) {
      hold(held, at);
      return null;
    },
  };
}

/** @type {(start: Pointer) => Plan<Pointer>} */
export function moving(start) {
  const ids = movable();
  const [boxes, snap, travel] = [ids.map(boxOf), snapper(ids), travelFrom(start)];
  if (boxes.length === 1 && boxes[0].flows) return reflowing(boxes[0], start);
  const lines = linesOf(ids.flatMap((id) => placeOf(id).corners));
  return {
    follow(pointer) {
      const wanted = travel(pointer);
      const locked = pointer.shift ? Number(Math.abs(wanted[0]) > Math.abs(wanted[1])) : null;
      if (locked !== null) wanted[locked] = 0;
      const { shift, guides } = snap(
        lines.map((own, axis) => (pointer.alt || axis === locked ? [] : own)),
        wanted,
      );
      return { changes: boxes.map((box) => box.moved(shift)), guides };
    },
  };
}

/** In a row or a column, a drag changes the order. @type {(box: Box, start: Pointer) => Plan<Pointer>} */
function reflowing(box, start) {
  const [{ holder, layer, placed }, travel] = [box, travelFrom(start)];
  /** @type {Layer[]} */
  const others = holder.layers.filter((/** @type {Layer} */ other) => other !== layer);
  const boxes = others
    .filter((other) => flows(other, holder) && other.visible !== false)
    .map(({ id }) => boxOf(id));
  const axis = Number(holder.layout.direction === "column");
  return {
    follow(pointer) {
      const point = box.local(toCanvas(pointer.at));
      const offsets = boxes.map(({ quad }) => minus(point, within(quad, [0.5, 0.5])));
      const lengths = offsets.map((offset) => Math.hypot(...offset));
      const nearest = lengths.indexOf(Math.min(...lengths));
      if (nearest < 0) return null;
      const at = others.indexOf(boxes[nearest].layer) + Number(offsets[nearest][axis] > 0);
      const corners = placed.corners.map((corner) => plus(corner, travel(pointer)));
      const order = { id: holder.id ?? null, fields: { layers: others.toSpliced(at, 0, layer) } };
      return { changes: [{ id: layer.id, fields: {}, corners }, order] };
    },
  };
}

/**
 * A corner keeps the proportions, and a side does not.
 * @param {string} id
 * @param {Point} handle As fractions of the box.
 * @param {Pointer} start
 * @returns {Plan<Pointer>}
 */
export function stretching(id, handle, start) {
  const [box, snap, travel] = [boxOf(id), snapper([id]), travelFrom(start)];
  const { corners, width, height } = box.placed;
  const [fixed, grip] = [minus([1, 1], handle), within(corners, handle)];
  const [still, signs] = [within(box.quad, fixed), minus(handle, fixed)];
  const diagonal = minus(box.local(grip), still);
  const isUpright = Math.abs(corners[0][1] - corners[1][1]) + Math.abs(corners[0][0] - corners[3][0]) < 0.01;
  // Past the opposite corner, the box stays large enough to be seen.
  const least = Math.min(1, LEAST_SIDE / Math.min(width, height));
  return {
    follow(pointer) {
      const lines = grip.map((line, axis) => (isUpright && signs[axis] && !pointer.alt ? [line] : []));
      const { shift, guides } = snap(lines, travel(pointer));
      const reach = minus(box.local(plus(grip, shift)), still);
      let factors = box.inSides(reach).map((share, axis) => (signs[axis] ? share * signs[axis] : 1));
      if (signs[0] && signs[1] && !pointer.shift) {
        const snapped = guides.findIndex((guide) => guide !== null);
        factors = times([1, 1], factors[snapped] ?? dot(reach, diagonal) / dot(diagonal, diagonal));
        if (snapped === 0) guides[1] = null;
      }
      const isUniform = factors[0] === factors[1];
      const [across, down] = factors.map((factor, axis) =>
        Math.max(isUniform ? least : 1 / Math.max(1, [width, height][axis]), factor),
      );
      const change = box.stretched(fixed, [across, down]);
      const scale = [box.layer.scale ?? 1].flat();
      const caption = `${Math.round(width * scale[0] * across)} × ${Math.round(height * scale.at(-1) * down)}`;
      return { changes: [change], guides, caption: box.layer.corners ? undefined : caption };
    },
  };
}

/** @type {(id: string, corner: number, start: Pointer) => Promise<Plan<Pointer>>} */
export async function pulling(id, corner, start) {
  if (!(await prepared(readyToPull(session(), id)))) return { follow: () => null };
  const [box, snap, travel] = [boxOf(id), snapper([id]), travelFrom(start)];
  const grip = box.placed.corners[corner];
  return {
    follow(pointer) {
      const { shift, guides } = snap(
        grip.map((line) => (pointer.alt ? [] : [line])),
        travel(pointer),
      );
      const change = box.pulled(corner, plus(grip, shift));
      return change && { changes: [change], guides };
    },
  };
}

/** @type {(id: string, start: Pointer) => Promise<Plan<Pointer>>} */
export async function turning(id, start) {
  if (!(await prepared(readyToTurn(session(), id)))) return { follow: () => null };
  const box = boxOf(id);
  const bearing = (/** @type {Pointer} */ { at }) => heading(minus(box.local(toCanvas(at)), box.pivot));
  const was = box.layer.rotation ?? heading(minus(box.quad[1], box.quad[0]));
  let [last, free] = [bearing(start), was];
  return {
    follow(pointer) {
      // Step by step, so that it can go more than half way round.
      free += ((bearing(pointer) - last + 540) % 360) - 180;
      last = bearing(pointer);
      const nearest = (/** @type {number} */ step) => Math.round(free / step) * step;
      const snaps = !pointer.alt && Math.abs(nearest(45) - free) < TURN_REACH;
      const degrees = nearest(pointer.shift ? TURN_STEP : snaps ? 45 : 1);
      return { changes: [box.turned(degrees - was)], caption: `${tidy(degrees)}°` };
    },
  };
}
