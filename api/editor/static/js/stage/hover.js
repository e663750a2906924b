// Outlines what a click would select.
// One id map serves every pointer move until the scene or the camera changes.

import { channelsOf } from "../colours.js";
import { minus, times } from "../scene/geometry.js";
import { look } from "../scene/looking.js";
import { walk } from "../scene/tree.js";
import { Problem } from "../service/problem.js";
import { placeOf, state, update, watch } from "../state.js";
import { newestOnly } from "../tasks.js";
import { element } from "../widgets.js";
import { framing, originOf, toCanvas } from "./camera.js";
import { contour, readIds } from "./ids.js";
import { Screen } from "./screen.js";
import { pathAt, targetOf } from "./select.js";

/** The map waits for a pause, so that it holds up no frame of a zoom or of a run of edits. */
const PAUSE_MS = 120;
const PATIENCE_MS = 10_000;

const screen = new Screen("hover");
/** @type {import("./ids.js").IdMap & Framing & {layers: Map<number | null, Placed>} | null} */
let map = null;
/** @type {Pointer | null} */
let pointer = null;
let timer = 0;

/** @param {Pointer | null} now Null when it has left the stage or is pressed. */
export function hoverAt(now) {
  pointer = now;
  if (pointer && !map) wantMap();
  update({ hovered: layerUnderPointer() });
}

/** The layer that the id map has at a point of the stage. Undefined if it does not say. @param {Point} at */
export function seenAt(at) {
  if (!map) return undefined;
  const [x, y] = times(minus(toCanvas(at), originOf(map)), map.scale).map(Math.floor);
  const number = x >= 0 && x < map.width && map.numbers[y * map.width + x];
  return number ? map.layers.get(number)?.id : null;
}

function layerUnderPointer() {
  if (!pointer || !map || !state.doc || state.focusing || state.playing) return null;
  return targetOf(pathAt(seenAt(pointer.at) ?? null, toCanvas(pointer.at)), pointer);
}

function wantMap() {
  timer ||= setTimeout(() => {
    timer = 0;
    // If the scene cannot be drawn, the picture says why.
    fetchMap().catch(Problem.caught);
  }, PAUSE_MS);
}

const fetchMap = newestOnly(async () => {
  const [{ session, doc, camera }, framed] = [state, framing(1)];
  if (map || !session || !doc?.isMeasured || !framed || state.preview || !(pointer || state.hovered)) return;
  const query = { ...framed, output: "ids", format: "npy" };
  const ids = readIds((await look(session, "image", { query, patience: PATIENCE_MS })).body);
  if (doc !== state.doc || camera !== state.camera) return;
  map = {
    ...ids,
    ...framed,
    layers: new Map([...doc.placed.values()].map((placed) => [placed.number, placed])),
  };
  if (pointer) hoverAt(pointer);
  outline();
});

const outline = newestOnly(async () => {
  const [drawn, layer] = [map, state.doc?.layers.get(state.hovered ?? "")];
  if (layer && !drawn) wantMap();
  if (!layer || !drawn || state.preview) return screen.clear();
  const numbers = new Set(walk([layer]).map(({ id }) => placeOf(id).number));
  const colour = channelsOf(getComputedStyle(element("hover")).color);
  screen.show(await createImageBitmap(contour(drawn, numbers, colour)), drawn);
});

export function mountHover() {
  watch(["doc", "camera"], () => {
    map = null;
    if (pointer) update({ hovered: null });
    clearTimeout(timer);
    timer = 0;
    wantMap();
    outline();
  });
  watch(["hovered", "preview"], outline);
}
