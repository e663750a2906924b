// Animated fields. The page works on a scene as it is at the moment on show, its pose. An edit to an animated
// field of the pose becomes a keyframe at that moment, so no gesture or control needs to know of time.

import { asHex } from "../colours.js";
import { defaultOf } from "../form/schema.js";
import { notify } from "../notices.js";
import { same } from "./edits.js";
import { tidy } from "./geometry.js";
import { inPixels } from "./shares.js";
import { assign, ownersIn } from "./tree.js";

/** Seconds, a value, and the easing by which it is reached. @typedef {[number, Json, string?]} Keyframe */

/** Times closer than this are one moment. */
const INSTANT = 0.002;
const DEFAULT_FPS = 30;

/** @type {(scene: Scene) => number} */
export const fpsOf = ({ fps }) => fps ?? DEFAULT_FPS;

/** The scene and each layer that has keyframes. @type {(scene: Scene) => Fields[]} */
export const animated = (scene) => ownersIn(scene).filter(({ animate }) => animate);

/** One number stands for both axes. @type {(owner: Fields, path: string) => Json} */
export const valueIn = (owner, path) =>
  path.split(".").reduce((value, step) => (typeof value === "number" ? value : value?.[step]), owner);

/** @type {(owner: Fields, path: string, value: Json) => void} */
export function putIn(owner, path, value) {
  const [step, ...rest] = path.split(".");
  if (!rest.length) return assign(owner, { [step]: value });
  if (typeof owner[step] === "number") owner[step] = [owner[step], owner[step]];
  else if (!owner[step] || typeof owner[step] !== "object") owner[step] = /^\d/.test(rest[0]) ? [1, 1] : {};
  putIn(owner[step], rest.join("."), value);
}

/** @type {(owner: Fields, path: string) => Json} */
export const unsetValue = (owner, path) => defaultOf(owner, path.replace(/^scale\..*/, "scale"));

/** For an edit that leaves a track nothing to move. @type {(owner: Fields, path: string) => void} */
export function dropTrack(owner, path) {
  delete owner.animate[path];
  const text = `has lost the keyframes of its ${path.replaceAll(".", " ")}. Undo brings them back.`;
  notify({ subject: owner.id ?? "The scene", text, failed: true });
}

/** The path of each number or word in a value. @type {(value: Json, path: string) => string[]} */
export const pathsIn = (value, path) =>
  value instanceof Object
    ? Object.entries(value).flatMap(([step, part]) => pathsIn(part, `${path}.${step}`))
    : [path];

/** The browser knows every CSS easing. @type {(easing: string, share: number) => number} */
function eased(easing, share) {
  const effect = new KeyframeEffect(null, null, { duration: 1, easing, fill: "both" });
  new Animation(effect).currentTime = share;
  return effect.getComputedTiming().progress ?? share;
}

/** @type {(track: Keyframe[], time: number) => Json} */
export function valueAt(track, time) {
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

/** A keyframe that is there keeps its easing. @type {(track: Keyframe[], time: number, value: Json) => Keyframe[]} */
const keyedAt = (track, time, value) =>
  withKeyframe(track, /** @type {Keyframe} */ ([time, value, ...(keyframeAt(track, time)?.slice(2) ?? [])]));

/** The tracks that suit some fields: a scale that has become a pair needs one for each axis. @type {(animate: Fields, fields: Fields) => Fields} */
const suited = ({ scale, ...others }, fields) => ({
  ...others,
  ...(scale && (Array.isArray(fields.scale) ? { "scale.0": scale, "scale.1": scale } : { scale })),
});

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
    owner.animate = suited(owner.animate, owner);
    for (const [path, track] of Object.entries(owner.animate)) {
      const head = path.split(".")[0];
      if (!base || !(before?.animate[path] ?? before?.animate[head])) continue;
      const value = valueIn(owner, path) ?? unsetValue(owner, path);
      // What has been removed, or given another form, takes its keyframes with it.
      if (
        value == null ||
        typeof value === "object" ||
        (head !== path && head !== "scale" && owner[head] == null)
      ) {
        dropTrack(owner, path);
        continue;
      }
      if (!same(value, valueIn(before, path))) owner.animate[path] = keyedAt(track, view.time, value);
      putIn(owner, path, valueIn(base, path) ?? (head === path ? null : valueAt(owner.animate[path], 0)));
    }
    if (!Object.keys(owner.animate).length) delete owner.animate;
  }
}

/**
 * A gesture that sets a keyframe is for that moment alone. So its other fields get keyframes too, at the same times.
 * @type {(doc: Doc, change: Change) => Change}
 */
export function keyTogether({ layers, view }, change) {
  /** @type {Fields} */
  const layer = layers.get(change.id ?? "") ?? {};
  if (!layer.animate) return change;
  /** @type {(fields: Fields, path: string) => Json} */
  const read = (fields, path) => valueIn(fields, path) ?? unsetValue(layer, path);
  const tracked = Object.keys(layer.animate).filter((path) => path.split(".")[0] in change.fields);
  const others = Object.entries(change.fields)
    .flatMap(([name, value]) => pathsIn(value, name))
    .filter((path) => !tracked.some((one) => `${one}.`.startsWith(`${path}.`) || path.startsWith(`${one}.`)));
  const differs = (/** @type {string} */ path) => read(layer, path) !== read(change.fields, path);
  /** @type {Keyframe[] | undefined} */
  const lead = layer.animate[tracked.find(differs) ?? ""];
  if (!lead) return change;
  const tracks = others
    .filter(
      (path) =>
        differs(path) &&
        [layer, change.fields].every((fields) => !Number.isNaN(Number.parseFloat(read(fields, path)))),
    )
    .map((path) => {
      const track = lead.map((keyframe) => /** @type {Keyframe} */ (keyframe.with(1, read(layer, path))));
      return [path, keyedAt(track, view.time, read(change.fields, path))];
    });
  return {
    ...change,
    fields: { ...change.fields, animate: { ...layer.animate, ...Object.fromEntries(tracks) } },
  };
}

/**
 * A preview must hold still the animated fields that it sets.
 *
 * @type {(doc: Doc, change: Change) => Change}
 */
export function heldStill({ pose, layers }, change) {
  /** @type {Fields} */
  const owner = (change.id === null ? pose : layers.get(change.id)) ?? {};
  const animate = suited(owner.animate ?? {}, change.fields);
  const paths = Object.keys(animate).filter((path) => path.split(".")[0] in change.fields);
  if (!paths.length) return change;
  const held = paths.map((path) => [path, [[0, valueIn(change.fields, path) ?? unsetValue(owner, path)]]]);
  return { ...change, fields: { ...change.fields, animate: { ...animate, ...Object.fromEntries(held) } } };
}
