// Animated fields. The page works on a scene as it is at the moment on show, its pose. An edit to an animated
// field of the pose becomes a keyframe at that moment, so no gesture or control needs to know of time.

import { asHex } from "../colours.js";
import { defaultOf } from "../form/schema.js";
import { same } from "./edits.js";
import { tidy } from "./geometry.js";
import { inPixels } from "./shares.js";
import { assign, walk } from "./tree.js";

/** Seconds, a value, and the easing by which it is reached. @typedef {[number, Json, string?]} Keyframe */

/** Times closer than this are one moment. */
const INSTANT = 0.002;

/** The scene and each layer that has keyframes. @type {(scene: Scene) => Fields[]} */
export const animated = (scene) => [scene, ...walk(scene.layers)].filter(({ animate }) => animate);

/** One number stands for both axes. @type {(owner: Fields, path: string) => Json} */
export const valueIn = (owner, path) =>
  path.split(".").reduce((value, step) => (typeof value === "number" ? value : value?.[step]), owner);

/** @type {(owner: Fields, path: string, value: Json) => void} */
function putIn(owner, path, value) {
  const [step, ...rest] = path.split(".");
  if (!rest.length) return assign(owner, { [step]: value });
  if (typeof owner[step] === "number") owner[step] = [owner[step], owner[step]];
  else if (!owner[step] || typeof owner[step] !== "object") owner[step] = /^\d/.test(rest[0]) ? [1, 1] : {};
  putIn(owner[step], rest.join("."), value);
}

/** The browser knows every CSS easing. @type {(easing: string, share: number) => number} */
function eased(easing, share) {
  const effect = new KeyframeEffect(null, null, { duration: 1, easing, fill: "both" });
  new Animation(effect).currentTime = share;
  return effect.getComputedTiming().progress ?? share;
}

/** @type {(track: Keyframe[], time: number) => Json} */
function valueAt(track, time) {
  const next = track.findIndex(([at]) => at > time + INSTANT);
  if (next <= 0) return track.at(next)?.[1];
  const [[start, from], [end, to, easing = "linear"]] = track.slice(next - 1);
  if (time < start + INSTANT) return from;
  const share = eased(easing, (time - start) / (end - start));
  const [first, last] = [from, to].map(Number.parseFloat);
  if (Number.isNaN(first))
    return asHex(`color-mix(in srgb, ${from}, ${to} ${Math.min(1, Math.max(0, share)) * 100}%)`);
  const value = tidy(first + (last - first) * share, 3);
  return [from, to].some((one) => typeof one === "string") ? `${value}%` : value;
}

/** @type {(scene: Scene, time: number, canvas: import("./shares.js").Canvas) => Scene} */
export function posed(scene, time, canvas) {
  if (!animated(scene).length) return scene;
  const pose = structuredClone(scene);
  for (const owner of animated(pose)) {
    for (const [path, track] of Object.entries(owner.animate))
      putIn(owner, path, valueAt(inPixels(track, canvas), time));
  }
  return pose;
}

/** @type {(track: Keyframe[], time: number) => Keyframe | undefined} */
export const keyframeAt = (track, time) => track.find(([at]) => Math.abs(at - time) < INSTANT);

/**
 * A track with this keyframe in place of any at its moment.
 *
 * @type {(track: Keyframe[], keyframe: Keyframe) => Keyframe[]}
 */
export const withKeyframe = (track, keyframe) =>
  [...track.filter((other) => other !== keyframeAt(track, keyframe[0])), keyframe].sort(([a], [b]) => a - b);

/**
 * Turns an edited pose back into a scene, in place.
 * @type {(edited: Scene, doc: Doc) => void}
 */
export function unpose(edited, { scene, pose, view }) {
  const [stored, shown] = [scene, pose].map(
    (one) => new Map(animated(one).map((owner) => [owner.id, owner])),
  );
  for (const owner of animated(edited)) {
    const [base, before] = [stored.get(owner.id), shown.get(owner.id)];
    for (const [path, track] of Object.entries(owner.animate)) {
      if (!base || !before?.animate[path]) continue;
      const [head, value] = [path.split(".")[0], valueIn(owner, path) ?? defaultOf(owner, path)];
      // What has been removed, or given another form, takes its keyframes with it.
      if (value == null || typeof value === "object" || (head !== path && owner[head] == null)) {
        delete owner.animate[path];
        continue;
      }
      if (!same(value, valueIn(before, path))) {
        const easing = keyframeAt(track, view.time)?.slice(2) ?? [];
        owner.animate[path] = withKeyframe(track, /** @type {Keyframe} */ ([view.time, value, ...easing]));
      }
      putIn(owner, path, valueIn(base, path) ?? (head === path ? null : valueAt(owner.animate[path], 0)));
    }
    if (!Object.keys(owner.animate).length) delete owner.animate;
  }
}

/**
 * A preview must hold still the animated fields that it sets.
 *
 * @type {(doc: Doc, change: Change) => Change}
 */
export function heldStill({ pose, layers }, change) {
  /** @type {Fields} */
  const owner = (change.id === null ? pose : layers.get(change.id)) ?? {};
  const { animate } = owner;
  const paths = Object.keys(animate ?? {}).filter((path) => path.split(".")[0] in change.fields);
  if (!paths.length) return change;
  const held = paths.map((path) => [path, [[0, valueIn(change.fields, path) ?? defaultOf(owner, path)]]]);
  return { ...change, fields: { ...change.fields, animate: { ...animate, ...Object.fromEntries(held) } } };
}
