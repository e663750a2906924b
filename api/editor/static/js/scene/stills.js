// A scene at one size and one moment, with nothing left in it that varies, and where the engine lays that out.

import { requestJson } from "../service/http.js";
import { docOf } from "./doc.js";
import { animated, posed, putIn, valueIn } from "./keyframes.js";
import { walk } from "./tree.js";

const PLACING =
  /^(x|y|(min_|max_)?(width|height)|anchor|scale|rotation|corners|pin|padding|layout|grow|shrink|size|letter_spacing|line_height|camera)(\.|$)/;
/** Only a keyframe may make a size or a scale 0. */
const SPECK = 0.001;
const PATIENCE_MS = 10_000;

/** The engine's answers about the stills of a scene, by what was asked. @type {WeakMap<Doc, Map<string, Layout>>} */
const answers = new WeakMap();

/** Whether a field, or a path into one, says where a box lies. @param {string} path */
export const isPlacing = (path) => PLACING.test(path);

/** @type {(owner: Fields) => [path: string, track: import("./keyframes.js").Keyframe[]][]} */
export const placingTracks = ({ animate = {} }) =>
  Object.entries(animate).filter(([path]) => isPlacing(path));

/** Keyframes that move no box are left out. @type {(scene: Scene, time: number) => Scene} */
export function stillOf(scene, time) {
  const moving = structuredClone(scene);
  for (const owner of animated(moving)) owner.animate = Object.fromEntries(placingTracks(owner));
  const still = posed(moving, time, { width: scene.width, height: scene.height });
  for (const owner of animated(still)) {
    for (const path of Object.keys(owner.animate))
      if (/^(scale|width|height|size)/.test(path) && valueIn(owner, path) < SPECK) putIn(owner, path, SPECK);
    delete owner.animate;
  }
  return still;
}

/**
 * The boxes are exact: none is snapped to pixels.
 * @param {Scene} still
 * @param {Doc} open The scene that it is of, whose row is used.
 * @returns {Promise<Doc>}
 */
export async function measure(still, open) {
  const [{ id, view }, json] = [open, structuredClone(still)];
  for (const layer of walk(json.layers)) layer.snap = false;
  const call = { json, query: { data: view.data && JSON.stringify(view.data) }, patience: PATIENCE_MS };
  const [known, key] = [answers.get(open) ?? new Map(), JSON.stringify(json)];
  /** @type {Layout} */
  const layout = known.get(key) ?? (await requestJson("POST", "/v1/layout", call));
  answers.set(open, known.set(key, layout));
  const { width, height, layers } = layout;
  // The first copy of a repeated layer stands for it.
  const copies = layers.map((placed) => ({ ...placed, id: placed.id.replace(/(-1)+$/, "") }));
  const doc = docOf(id, still, { ...view, overrides: {}, size: null, time: 0 }, [...copies, ...layers]);
  return { ...doc, width, height, isMeasured: true };
}
