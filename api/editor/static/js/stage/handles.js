// The selection's outline and handles, and the guides. They are drawn from the preview, ahead of the engine.

import { html, nothing, render, svg } from "../lit.js";
import {
  bounds,
  contains,
  distance,
  heading,
  isConvex,
  minus,
  plus,
  tidy,
  times,
  within,
} from "../scene/geometry.js";
import { isLocked, layerOf, movable, placeOf, selectedRoots, state, watch } from "../state.js";
import { element } from "../widgets.js";
import { toStage } from "./camera.js";
import { pulling, stretching, turning } from "./drags.js";

/** As fractions of the box: the corners in the order of `corners`, and then the sides. @type {Point[]} */
// biome-ignore format: one row for each kind
const HANDLES = [
  [0, 0], [1, 0], [1, 1], [0, 1],
  [0.5, 0], [1, 0.5], [0.5, 1], [0, 0.5],
];
const NAMES = ["top-left", "top-right", "bottom-right", "bottom-left", "top", "right", "bottom", "left"];
const CURSORS = ["ew", "nwse", "ns", "nesw"];
const KNOB_DISTANCE = 26;
const REACH_OFFSET = 5;
/** A side's handle is left out if it would be closer than this to a corner or to the middle. */
const LEAST_ROOM = 14;

/** Handles stand at least this far apart, around a box that is smaller, so that its middle can be dragged. */
const LEAST_SPAN = matchMedia("(pointer: coarse)").matches ? 56 : 30;

/** The quad on the stage that the handles stand on. @type {(quad: Quad) => Quad} */
function roomy(quad) {
  const [across, down] = [distance(quad[0], quad[1]), distance(quad[0], quad[3])].map(
    (side) => Math.max(0, LEAST_SPAN / side - 1) / 2,
  );
  return HANDLES.slice(0, 4).map(([u, v]) => within(quad, [u ? 1 + across : -across, v ? 1 + down : -down]));
}

/**
 * A finger covers a small layer whole, and a browser takes it to mean the nearest handle.
 *
 * @param {Point} at
 */
export function isOnSmallSelection(at) {
  const [id, other] = movable();
  if (id === undefined || other !== undefined) return false;
  const quad = placeOf(id).corners.map(toStage);
  const around = roomy(quad);
  const isSmall = around.some((corner, index) => distance(corner, quad[index]) > 0.5);
  const isOnHandle = HANDLES.some((fractions) => distance(within(around, fractions), at) < LEAST_ROOM);
  return isSmall && contains(around, at) && !isOnHandle;
}

/** @param {string} id */
const pulls = (id) => state.pulling || Boolean(layerOf(id).corners);

/**
 * The drag that starts on a handle.
 * @param {string} name
 * @param {Pointer} start
 * @returns {Plan<Pointer> | Promise<Plan<Pointer>>}
 */
export function dragOf(name, start) {
  const [[id], index] = [movable(), NAMES.indexOf(name)];
  if (id === undefined) return { follow: () => null };
  if (index < 0) return turning(id, start);
  return index < 4 && pulls(id) !== start.command
    ? pulling(id, index, start)
    : stretching(id, HANDLES[index], start);
}

/** @param {Point[]} points */
const lineView = (points) =>
  ["halo", "line"].map((kind) => svg`<polyline class=${kind} points=${points.join(" ")}></polyline>`);

/** @type {(point: Point, centre: Point, length: number) => Point} */
const outwards = (point, centre, length) => times(minus(point, centre), length / distance(point, centre));

/**
 * Its reach lies mostly outside the box, so that a small layer can still be dragged by its middle.
 * @type {(name: string, kind: string, at: Point, centre: Point) => unknown}
 */
function handleView(name, kind, at, centre) {
  const [x, y] = outwards(at, centre, REACH_OFFSET);
  return svg`
    <g class="handle ${kind}" data-handle=${name} transform="translate(${at.join(" ")})">
      <circle class="reach" cx=${x} cy=${y} r="11"></circle><rect x="-4.5" y="-4.5" width="9" height="9"></rect>
    </g>`;
}

/** @type {(id: string, quad: Quad) => unknown} */
function handlesView(id, quad) {
  const [centre, top] = [within(quad, [0.5, 0.5]), within(quad, [0.5, 0])];
  const knob = plus(top, outwards(top, centre, KNOB_DISTANCE));
  const handles = HANDLES.map((fractions, index) => {
    const at = within(quad, fractions);
    if (index >= 4 && Math.min(distance(at, quad[index - 4]), distance(at, centre)) < LEAST_ROOM)
      return nothing;
    const cursor = CURSORS[Math.round(heading(minus(at, centre)) / 45 + 4) % 4];
    return handleView(NAMES[index], index >= 4 ? `side ${cursor}` : pulls(id) ? "pull" : cursor, at, centre);
  });
  return svg`${lineView([top, knob])}${handles}${handleView("turn", "turn", knob, centre)}`;
}

/** @type {(guide: number | null, axis: number) => unknown} */
function guideView(guide, axis) {
  if (guide === null) return nothing;
  const at = Math.round(toStage([guide, guide])[axis]);
  const [kind, shift] = axis ? ["across", `0 ${at}px`] : ["down", `${at}px`];
  return html`<div class="guide ${kind}" .style=${`translate: ${shift}`}></div>`;
}

/** @type {(caption: string, quad: Quad) => unknown} */
function captionView(caption, quad) {
  const [least, most] = bounds(quad);
  return svg`
    <foreignObject x=${(least[0] + most[0]) / 2 - 80} y=${most[1] + 12} width="160" height="24">
      ${html`<output>${caption}</output>`}
    </foreignObject>`;
}

export function mountHandles() {
  watch(["doc", "camera", "selection", "preview", "pulling", "writing", "focusing", "playhead"], () => {
    const { changes = [], guides = [], caption } = state.preview ?? {};
    const moved = new Map(changes.map(({ id, corners }) => [id, corners]));
    const ids =
      state.focusing || state.playhead !== null ? [] : selectedRoots().filter((id) => !placeOf(id).isGuess);
    const onStage = ids.map((id) => (moved.get(id) ?? placeOf(id).corners).map(toStage));
    // They are drawn from their first corner, so that a move only shifts their sheet and repaints nothing.
    const [x, y] = onStage[0]?.[0] ?? [0, 0];
    const quads = onStage.map((quad) =>
      quad.map(([u, v]) => /** @type {Point} */ ([tidy(u - x), tidy(v - y)])),
    );
    // On whole pixels, or the sheet would be resampled.
    element("selection").style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
    render(guides.map(guideView), element("guides"));
    const hasHandles = ids.length === 1 && !state.writing && !isLocked(ids[0]) && isConvex(quads[0]);
    const view = svg`
      ${quads.map((quad) => lineView([...quad, quad[0]]))}
      ${hasHandles ? handlesView(ids[0], roomy(quads[0])) : nothing}
      ${caption && quads.length ? captionView(caption, quads[0]) : nothing}`;
    render(view, element("handles"));
  });
}
