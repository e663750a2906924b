// The fields by which a layer is named elsewhere in its scene, when that layer goes.

import { assign, clippedTo, holdersOf, matched, nearestDepth, unclip, walk } from "./tree.js";

/** Moves keyframes and bindings to another path, or drops them. @type {(layer: Fields, moved: (path: string) => string | null) => void} */
function repath(layer, moved) {
  for (const name of ["animate", "bind"].filter((one) => layer[one])) {
    const entries = Object.entries(layer[name])
      .map(([path, value]) => [moved(path), value])
      .filter(([path]) => path);
    assign(layer, { [name]: entries.length ? Object.fromEntries(entries) : null });
  }
}

/** @type {(layer: Fields, goes: (step: Fields) => boolean) => void} */
function dropSteps(layer, goes) {
  /** @type {Fields[]} */
  const steps = layer.adjust ?? [];
  if (!steps.some(goes)) return;
  layer.adjust = steps.filter((step) => !goes(step));
  repath(layer, (path) => {
    const [, at, rest] = path.match(/^adjust\.(\d+)(.*)/) ?? [];
    if (!at) return path;
    return goes(steps[Number(at)]) ? null : `adjust.${layer.adjust.indexOf(steps[Number(at)])}${rest}`;
  });
}

/**
 * Takes a removed layer's name out of a scene. What was clipped to it stays, and a shadow that fell on it alone
 * falls on all that is behind. A lens keeps its depth in focus.
 * @param {Scene} scene
 * @param {Layer[]} removed Each one, since the children of a group may stay.
 */
export function unlink(scene, removed) {
  const gone = new Map(removed.map((layer) => [layer.id, layer]));
  const patches = Object.values(scene.sizes ?? {}).flatMap(({ overrides = {} }) => {
    for (const id of gone.keys()) delete overrides[id];
    return Object.values(overrides);
  });
  for (const { lens } of [...holdersOf(scene), ...patches]) {
    const focus = gone.get(lens?.focus);
    if (focus) lens.focus = nearestDepth(focus);
  }
  for (const layer of [...walk(scene.layers), ...patches]) {
    if (gone.has(clippedTo(layer))) unclip(layer);
    if (gone.has(layer.knockout)) layer.knockout = true;
    if (gone.has(layer.reflection?.onto)) {
      delete layer.reflection;
      repath(layer, (path) => (path.startsWith("reflection") ? null : path));
    }
    for (const shadow of [layer.shadow].flat()) {
      const receivers = [shadow?.onto ?? []].flat();
      const left = receivers.filter((id) => !gone.has(id));
      if (left.length < receivers.length) assign(shadow, { onto: left.length ? left : null });
    }
    dropSteps(layer, (step) => gone.has(matched(step) ?? ""));
  }
}
