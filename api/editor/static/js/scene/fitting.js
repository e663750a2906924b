// A first arrangement for a named size: the main one, scaled to fit and centred.

import { isPercentage } from "./flow.js";
import { tidy } from "./geometry.js";
import { hasShare } from "./shares.js";
import { placingTracks } from "./stills.js";
import { kindOf } from "./tree.js";

/** Whether it lies at the same pixels in every size and at every moment. @param {Layer} layer */
function isFixed(layer) {
  const { pin, corners, x, y, width, height } = layer;
  const fillsCanvas = ["fill", "adjust"].includes(kindOf(layer)) && !(width && height);
  const follows = pin || fillsCanvas || hasShare(layer) || [x, y, width, height].some(isPercentage);
  return !follows && !corners && !placingTracks(layer).length;
}

/**
 * Overrides for the layers that do not follow the canvas by themselves, if there are any.
 * @type {(scene: Scene, size: {width: number, height: number}) => Fields | undefined}
 */
export function fitted(scene, { width, height }) {
  const layers = scene.layout ? [] : scene.layers.filter(isFixed);
  if (!layers.length || (width === scene.width && height === scene.height)) return;
  const factor = Math.min(width / scene.width, height / scene.height);
  const [left, top] = [(width - factor * scene.width) / 2, (height - factor * scene.height) / 2];
  const scaled = (/** @type {number} */ scale) => tidy(scale * factor, 4);
  const patchOf = (/** @type {Fields} */ { x = 0, y = 0, scale = 1 }) => ({
    x: tidy(left + x * factor),
    y: tidy(top + y * factor),
    scale: Array.isArray(scale) ? scale.map(scaled) : scaled(scale),
  });
  return Object.fromEntries(layers.map((layer) => [layer.id, patchOf(layer)]));
}
