// Draws a drag to the edges and centres of the canvas and of the layers that stay still.

import { bounds } from "../scene/geometry.js";
import { doc, layerOf, placeOf, state } from "../state.js";

/** In CSS pixels. */
const REACH = 6;

/** The edges and the centre of some points, on each axis. @param {Point[]} points */
export function linesOf(points) {
  const [least, most] = bounds(points);
  return [0, 1].map((axis) => [(least[axis] + most[axis]) / 2, least[axis], most[axis]]);
}

/** @param {string[]} moving */
export function snapper(moving) {
  const [selected, around] = [new Set(moving), new Set(moving.flatMap((id) => placeOf(id).groups))];
  const still = [...doc().placed.values()].filter(
    ({ id, groups }) =>
      !around.has(id) && [id, ...groups].every((one) => !selected.has(one) && layerOf(one).visible !== false),
  );
  const boxes = [
    linesOf([
      [0, 0],
      [doc().width, doc().height],
    ]),
    ...still.map(({ corners }) => linesOf(corners)),
  ];
  const targets = [0, 1].map((axis) => boxes.flatMap((lines) => lines[axis]));

  /**
   * @param {number[][]} lines The x and the y values that may snap, before the shift.
   * @param {Point} wanted
   */
  return (lines, wanted) => {
    const shift = /** @type {Point} */ (wanted.map(Math.round));
    /** @type {(number | null)[]} */
    const guides = [null, null];
    for (const axis of [0, 1]) {
      let nearest = REACH / state.camera.zoom;
      for (const line of lines[axis]) {
        for (const target of targets[axis]) {
          const gap = Math.abs(target - line - wanted[axis]);
          if (gap < nearest) [nearest, shift[axis], guides[axis]] = [gap, target - line, target];
        }
      }
    }
    return { shift, guides };
  };
}
