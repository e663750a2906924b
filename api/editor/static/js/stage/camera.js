// Zooming and panning. Stage points are CSS pixels from the stage's top left.

import { minus, plus, times } from "../scene/geometry.js";
import { state, update, watch } from "../state.js";
import { element } from "../widgets.js";

const MOST_ZOOM = 32;
const LEAST_SIDE = 48;
/**
 * Past this the picture is enlarged by the browser, since blurs and outlines cost more the larger they are
 * drawn.
 */
const MOST_SCALE = 4;

const stage = element("stage");
/** Kept here, because reading it from the page would force a layout in the middle of a drag. */
let room = stage.getBoundingClientRect();
/** Until the user zooms or pans, the canvas keeps fitting the stage. */
let fitting = true;

/** @type {(event: MouseEvent) => Point} */
export const stagePoint = (event) => [event.clientX - room.x, event.clientY - room.y];

/** @param {Point} point */
export const toCanvas = (point) =>
  times(minus(point, [state.camera.x, state.camera.y]), 1 / state.camera.zoom);

/** @param {Point} point */
export const toStage = (point) => plus(times(point, state.camera.zoom), [state.camera.x, state.camera.y]);

/**
 * Brings a point of the canvas to a point of the stage.
 * @param {Point} onCanvas
 * @param {Point} onStage
 */
export function hold(onCanvas, onStage, wantedZoom = state.camera.zoom) {
  if (!state.doc) return;
  const least = Math.min(1, LEAST_SIDE / Math.max(state.doc.width, state.doc.height));
  const zoom = Math.min(MOST_ZOOM, Math.max(least, wantedZoom));
  // On whole pixels the picture is not resampled.
  const [x, y] = minus(onStage, times(onCanvas, zoom)).map(Math.round);
  fitting = false;
  update({ camera: { x, y, zoom } });
}

/** @type {(factor: number, about?: Point) => void} */
export const zoomBy = (factor, about = [room.width / 2, room.height / 2]) =>
  hold(toCanvas(about), about, state.camera.zoom * factor);

export const actualSize = () => zoomBy(1 / state.camera.zoom);

export function fit() {
  if (!state.doc) return;
  const { width, height } = state.doc;
  const margin = Math.min(room.width, room.height) < 500 ? 12 : 40;
  const zoom = Math.min(1, (room.width - 2 * margin) / width, (room.height - 2 * margin) / height);
  hold([width / 2, height / 2], [room.width / 2, room.height / 2], zoom);
  fitting = true;
}

/**
 * The part of the canvas that is in view, if any is.
 * @param {number} density Picture pixels to the CSS pixel.
 * @returns {Framing | null}
 */
export function framing(density) {
  if (!state.doc) return null;
  const size = [state.doc.width, state.doc.height];
  const [x, y] = toCanvas([0, 0]).map((edge) => Math.max(0, Math.floor(edge)));
  const [right, bottom] = toCanvas([room.width, room.height]).map((edge, axis) =>
    Math.min(size[axis], Math.ceil(edge)),
  );
  const scale = Math.min(state.camera.zoom * density, MOST_SCALE);
  return Math.min(right - x, bottom - y) * scale < 1
    ? null
    : { region: [x, y, right - x, bottom - y], scale };
}

/**
 * The canvas point at a picture's top left: the engine rounds its edges.
 * @type {(framing: Framing) => Point}
 */
export const originOf = ({ region: [x, y], scale }) => [
  Math.round(x * scale) / scale,
  Math.round(y * scale) / scale,
];

/**
 * Lays an element over a part of the canvas.
 * @param {HTMLElement} target
 * @param {Point} origin
 * @param {Point} size
 */
export function layOver(target, origin, size) {
  const [left, top, width, height] = [...toStage(origin), ...times(size, state.camera.zoom)].map(
    (side) => `${side}px`,
  );
  Object.assign(target.style, { left, top, width, height });
}

export function mountCamera() {
  new ResizeObserver(() => {
    room = stage.getBoundingClientRect();
    if (fitting) fit();
    else update({ camera: { ...state.camera } });
  }).observe(stage);

  /** @type {Doc | null} */
  let last = null;
  watch(["doc"], () => {
    const now = state.doc;
    if (now?.id !== last?.id || now?.width !== last?.width || now?.height !== last?.height) fit();
    last = now;
  });
}
