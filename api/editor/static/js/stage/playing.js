// Playing and scrubbing. Meanwhile only the picture follows the time; the rest of the page does at the end.

import { tidy } from "../scene/geometry.js";
import { fpsOf } from "../scene/keyframes.js";
import { Problem } from "../service/problem.js";
import { doc, session, state, update, watch } from "../state.js";
import { newestOnly } from "../tasks.js";
import { durationOf } from "./footage.js";

const DEFAULT_SECONDS = 3;

export const framesPerSecond = () => fpsOf(doc().scene);

export const isTimelineOpen = () => [state.drawer, state.tab].includes("timeline");

/** The nearest frame's. @param {number} time */
export const onFrame = (time) =>
  tidy(Math.min(state.duration, Math.max(0, Math.round(time * framesPerSecond()) / framesPerSecond())), 3);

/** @param {number} time */
export const scrub = (time) => update({ playhead: onFrame(time), playing: false, hovered: null });

/** @param {number} time */
export function goTo(time) {
  update({ playhead: null, playing: false });
  if (time !== doc().view.time) session().show({ time });
}

/** Stays at the moment that has been reached. */
export const halt = () => state.playhead !== null && goTo(state.playhead);

/** By the clock, so frames are left out where the engine cannot keep up. */
export async function togglePlaying() {
  if (state.playing) return halt();
  const [from, started] = [doc().view.time, performance.now()];
  const run = {};
  update({ playing: run, playhead: from, hovered: null });
  while (state.playing === run) {
    update({ playhead: onFrame((from + (performance.now() - started) / 1000) % state.duration) });
    await new Promise(requestAnimationFrame);
  }
}

/**
 * With no duration of its own, a scene lasts as long as its keyframes and animated files, which the service
 * knows.
 */
const findDuration = newestOnly(async () => {
  const { doc, playing } = state;
  if (!doc) return;
  if (typeof doc.scene.duration === "number") return update({ duration: doc.scene.duration });
  if (!isTimelineOpen() && !playing) return;
  const seconds = await durationOf(doc.scene).catch((error) => void Problem.caught(error));
  if (doc.id === state.doc?.id && typeof state.doc.scene.duration !== "number")
    update({ duration: tidy(seconds || DEFAULT_SECONDS) });
});

export function mountPlaying() {
  watch(["doc", "drawer", "tab", "playing"], findDuration);
  watch(["session"], () => update({ playhead: null, playing: false }));
  // An edit is made to the moment that is seen, so whatever may begin one stops the time first.
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(
      type,
      (event) => {
        const isForTimeline = event.target instanceof Element && event.target.closest("#timeline .transport");
        if (state.playing && !isForTimeline && !(event instanceof KeyboardEvent && /^p$/i.test(event.key)))
          halt();
      },
      true,
    );
  }
}
