// What the timeline does to keyframes.

import { doc, placeOf, session, state } from "../state.js";
import { overruled } from "./flow.js";
import { frameAll, unsteady } from "./framing.js";
import { keyframeAt, unsetValue, valueIn, withKeyframe } from "./keyframes.js";
import { isPlacing } from "./stills.js";
import { assign, finder, holderOf } from "./tree.js";

/** @typedef {import("./keyframes.js").Keyframe} Keyframe */

const OF_A_HOLDER = [
  "camera.x",
  "camera.y",
  "camera.zoom",
  "lens.focus",
  "lens.blur",
  "fog.start",
  "fog.end",
];
const OF_A_LAYER = ["x", "y", "scale", "rotation", "opacity", "depth", "blur"];
/** These are offered where the layer has them. */
const IF_GIVEN = [
  ...["width", "height", "radius", "size", "letter_spacing", "fill", "color", "background", "fill.angle"],
  ...[
    "pin.left",
    "pin.top",
    "pin.right",
    "pin.bottom",
    "shadow.x",
    "shadow.y",
    "shadow.blur",
    "shadow.color",
  ],
  ...["outline.width", "outline.color", "motion_blur.length", "motion_blur.angle"],
  ...["noise.amount", "noise.seed"],
];

/** @type {(scene: Scene, id: Owner) => Fields} */
const ownerIn = (scene, id) => (id === null ? scene : finder(scene)(id).layer);

/** @type {(owner: Fields, path: string) => Json} */
const currentOf = (owner, path) => valueIn(owner, path) ?? unsetValue(owner, path);

/** The paths that could be given keyframes, and have none. @param {Owner} id */
export function animatable(id) {
  const owner = ownerIn(doc().pose, id);
  const idle = id === null ? [] : overruled(/** @type {Layer} */ (owner), holderOf(doc(), id));
  if (owner.corners) idle.push("x", "y", "scale", "rotation");
  const optics = OF_A_HOLDER.filter((path) => path.startsWith("camera") || owner[path.split(".")[0]]);
  const given = (id === null ? ["background"] : IF_GIVEN).filter((path) => valueIn(owner, path) != null);
  return [...(id === null ? optics : OF_A_LAYER), ...given].filter((path) => {
    const value = currentOf(owner, path);
    const isPlain = typeof value === "number" || (typeof value === "string" && !/^(depth|lens)/.test(path));
    return isPlain && !idle.includes(path) && !owner.animate?.[path];
  });
}

/**
 * A track that is left with no keyframes goes.
 *
 * @type {(id: Owner, path: string, change: (track: Keyframe[], owner: Fields) => Keyframe[]) => void}
 */
export function editTrack(id, path, change) {
  session().edit((scene) => {
    scene.duration ??= state.duration;
    const owner = ownerIn(scene, id);
    const track = change(owner.animate?.[path] ?? [], owner);
    owner.animate = { ...owner.animate };
    assign(owner.animate, { [path]: track.length ? track : null });
  });
}

/** Sets or clears a keyframe at the moment on show. @type {(id: Owner, path: string) => void} */
export const toggleKeyframe = (id, path) =>
  editTrack(id, path, (track, owner) => {
    const { time } = doc().view;
    const here = keyframeAt(track, time);
    return here
      ? track.filter((other) => other !== here)
      : withKeyframe(track, [time, currentOf(owner, path)]);
  });

/** @type {(id: Owner, path: string, time: number) => void} */
export const removeKeyframe = (id, path, time) =>
  editTrack(id, path, (track) => track.filter((other) => other !== keyframeAt(track, time)));

/** Gives a field its first keyframe. What turns around it, or with it, is made steady first. @type {(id: Owner, path: string) => Promise<void>} */
export async function animate(id, path) {
  const [open, around] = [session(), id !== null && isPlacing(path) ? [...placeOf(id).groups, id] : []];
  const groups = unsteady(doc(), around, path === "rotation" && id !== null ? id : undefined);
  if ((await frameAll(open, groups)) && open === session()) toggleKeyframe(id, path);
}

/** @type {(id: Owner, path: string, from: number, change: (keyframe: Keyframe) => Keyframe) => void} */
export const editKeyframe = (id, path, from, change) =>
  editTrack(id, path, (track) => {
    const here = keyframeAt(track, from);
    return here
      ? withKeyframe(
          track.filter((other) => other !== here),
          change(here),
        )
      : track;
  });
