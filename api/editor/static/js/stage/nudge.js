// The arrow keys. However long one is held, the move is one edit.

import { isForPage } from "../keys.js";
import { boxOf } from "../scene/commands.js";
import { plus, times } from "../scene/geometry.js";
import { gesture } from "../scene/gesture.js";
import { movable } from "../state.js";

/** @type {Record<string, Point>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STRIDE = 10;

/** @type {() => Plan<Point>} */
function nudging() {
  const boxes = movable().map(boxOf);
  return { follow: (shift) => (boxes.length ? { changes: boxes.map((box) => box.moved(shift)) } : null) };
}

export function mountNudge() {
  /** @type {ReturnType<typeof gesture<Point>> | null} */
  let held = null;
  /** @type {Point} */
  let shift = [0, 0];
  addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey || event.metaKey || !isForPage(event)) return;
    event.preventDefault();
    shift = plus(held ? shift : [0, 0], times(STEPS[event.key], event.shiftKey ? STRIDE : 1));
    held ??= gesture(nudging);
    held.move(shift);
  });
  for (const type of ["keyup", "blur"]) {
    addEventListener(type, () => {
      held?.finish();
      held = null;
    });
  }
}
