// The fields by which a layer is named elsewhere in its scene, when that layer goes or is copied.

import { assign, clippedTo, holdersOf, matched, nearestDepth, unclip, walk } from "./tree.js";

/** Removes colour steps. Keyframes and bindings, which name a step by its place, follow. @type {(layer: Fields, goes: (step: Fields) => boolean) => void} */
function dropSteps(layer, goes) {
  /** @type {Fields[]} */
  const steps = layer.adjust ?? [];
  if (!steps.some(goes)) return;
  layer.adjust = steps.filter((step) => !goes(step));
  for (const name of ["animate", "bind"].filter((one) => layer[one])) {
    const entries = Object.entries(layer[name]).flatMap(([path, value]) => {
      const [, at, rest] = path.match(/^adjust\.(\d+)(.*)/) ?? [];
      const now = at && layer.adjust.indexOf(steps[Number(at)]);
      return now === -1 ? [] : [[at ? `adjust.${now}${rest}` : path, value]];
    });
    layer[name] = Object.fromEntries(entries);
  }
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
    if (gone.has(layer.reflection?.onto)) delete layer.reflection;
    for (const shadow of [layer.shadow].flat()) {
      const receivers = [shadow?.onto ?? []].flat();
      const left = receivers.filter((id) => !gone.has(id));
      if (left.length < receivers.length) assign(shadow, { onto: left.length ? left : null });
    }
    dropSteps(layer, (step) => gone.has(matched(step) ?? ""));
  }
}
