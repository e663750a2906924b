// Makes one scene of an edit that was made at several moments: what differs between them becomes keyframes.

import { Problem } from "../service/problem.js";
import { same } from "./edits.js";
import { tidy } from "./geometry.js";
import { pathsIn, putIn, unsetValue, valueAt, valueIn } from "./keyframes.js";
import { isPlacing, placingTracks } from "./stills.js";
import { assign, ownersIn } from "./tree.js";

/** @typedef {import("./keyframes.js").Keyframe} Keyframe */
/** A still before and after the edit. @typedef {{time: number, before: Scene, after: Scene}} Sample */

/** Before a jump, which is two keyframes at one time. */
const JUST_BEFORE = 0.003;
const MOST_MOMENTS = 500;
const MOST_FRAMES = 300;

/** How far apart two values of a field may be and still look alike. @param {string} path */
export const slackOf = (path) => (/^(scale|anchor)/.test(path) ? 0.0006 : path === "rotation" ? 0.01 : 0.06);

/** When each keyframe's value shows. @param {Keyframe[]} track */
const momentsOf = (track) =>
  track.map(([time], at) => (track[at + 1]?.[0] === time ? Math.max(0, time - JUST_BEFORE) : time));

/**
 * The moments of some tracks, with some frames among them.
 * @type {(tracks: Keyframe[][], fps: number, choose: (moments: number[]) => number[]) => number[]}
 */
function sampled(tracks, fps, choose) {
  const inOrder = (/** @type {number[]} */ times) => [...new Set(times)].sort((a, b) => a - b);
  const moments = inOrder([0, ...tracks.flatMap(momentsOf)]);
  if (moments.length > MOST_MOMENTS)
    throw new Problem("These layers have too many keyframes to be rearranged here.");
  const frames = choose(moments).map((time) => tidy(Math.round(time * fps) / fps, 4));
  return inOrder([
    ...moments,
    ...frames.filter((time) => moments.every((moment) => Math.abs(moment - time) > JUST_BEFORE)),
  ]);
}

/** Enough times to tell the tracks' easings apart. @type {(tracks: Keyframe[][], fps: number) => number[]} */
export const timesOf = (tracks, fps) =>
  sampled(tracks, fps, (moments) =>
    moments.slice(1).flatMap((end, at) => [0.3, 0.7].map((share) => end - share * (end - moments[at]))),
  );

/** Every frame, unless they are very many. @type {typeof timesOf} */
export const framesOf = (tracks, fps) =>
  sampled(tracks, fps, (moments) => {
    const last = Math.max(...moments);
    const count = Math.min(MOST_FRAMES, Math.ceil(last * fps));
    return Array.from({ length: count }, (_, at) => (at * last) / count);
  });

/** @type {(track: Keyframe[], points: Keyframe[], slack: number) => boolean} */
const passes = (track, points, slack) =>
  points.every(
    ([time, value]) => Math.abs(Number.parseFloat(valueAt(track, time)) - Number.parseFloat(value)) <= slack,
  );

/** Only the points at which the line through them bends. @type {(points: Keyframe[], slack: number) => Keyframe[]} */
function bends(points, slack) {
  const kept = [0];
  for (let end = 2; end < points.length; end++) {
    const start = kept[kept.length - 1];
    if (!passes([points[start], points[end]], points.slice(start + 1, end), slack)) kept.push(end - 1);
  }
  return [...kept, points.length - 1].map((at) => points[at]);
}

/**
 * @param {Scene} written The scene before the edit.
 * @param {Sample[]} samples In order, from time 0.
 * @param {Keyframe[][]} models Tracks whose times and easings are taken over where they fit.
 * @returns {{scene: Scene, isRough: boolean}} It is rough if a path is a curve that none of those follows.
 */
export function retracked(written, samples, models) {
  const index = (/** @type {Scene} */ scene) => new Map(ownersIn(scene).map((owner) => [owner.id, owner]));
  const [stored, befores, afters] = [
    index(written),
    samples.map(({ before }) => index(before)),
    samples.map(({ after }) => index(after)),
  ];
  const scene = structuredClone(samples[0].after);
  let isRough = false;

  /** @type {(path: string, values: Json[], own: Keyframe[][]) => Keyframe[] | undefined} */
  function trackThrough(path, values, own) {
    const points = values.map((value, at) => /** @type {Keyframe} */ ([samples[at].time, value]));
    const [slack, valueOn] = [slackOf(path), new Map(points.map(([time, value]) => [time, value]))];
    if (values.every((value) => value === values[0]) || passes([points[0]], points, slack)) return;
    const alike = [...own, ...models]
      .map((model) =>
        momentsOf(model).map((time, at) => /** @type {Keyframe} */ (model[at].with(1, valueOn.get(time)))),
      )
      .find((track) => track.every(([, value]) => value != null) && passes(track, points, slack));
    const track = alike ?? bends(points, slack);
    isRough ||=
      !alike && track.some(([time]) => time && !models.some((model) => momentsOf(model).includes(time)));
    return track;
  }

  for (const owner of ownersIn(scene)) {
    const old = stored.get(owner.id) ?? {};
    const [was, is] = [befores, afters].map((all) => all.map((owners) => owners.get(owner.id) ?? {}));
    const animate = { ...old.animate };
    for (const name of new Set([old, ...was, ...is].flatMap(Object.keys).filter(isPlacing))) {
      if (was.every((fields, at) => same(fields[name], is[at][name]))) {
        assign(owner, { [name]: structuredClone(old[name]) });
        continue;
      }
      for (const path of Object.keys(animate)) if (path.split(".")[0] === name) delete animate[path];
      const paths = [...new Set(is.flatMap((fields) => (name in fields ? pathsIn(fields[name], name) : [])))];
      for (const path of paths.filter((one) => !paths.some((other) => other.startsWith(`${one}.`)))) {
        const [from, to] = [was, is].map((all) =>
          all.map((fields) => valueIn(fields, path) ?? unsetValue(owner, path)),
        );
        const kept = old.animate?.[path];
        const own = [...(kept ? [kept] : []), ...placingTracks(old).map(([, track]) => track)];
        const track = kept && same(from, to) ? kept : trackThrough(path, to, own);
        assign(animate, { [path]: track });
        if (track && path !== name) putIn(owner, path, to[0]);
      }
    }
    assign(owner, { animate: Object.keys(animate).length ? animate : null });
  }
  return { scene, isRough };
}
