// An edit that changes what places a layer: its group, its pins, a row. The layer must then lie as it did at every
// moment and in every size. So the edit is made once for each of those, and the results are joined again, as
// keyframes and as the sizes' overrides. If something is lost all the same, the user is asked first.

import { html } from "../lit.js";
import { Problem } from "../service/problem.js";
import { awaited } from "../turns.js";
import { ask } from "../widgets.js";
import { same } from "./edits.js";
import { conform } from "./flow.js";
import { fpsOf } from "./keyframes.js";
import { lossesOf } from "./losses.js";
import { overriding, placesItself } from "./overriding.js";
import { framesOf, retracked, timesOf } from "./retracking.js";
import { settle } from "./settling.js";
import { restoreShares } from "./shares.js";
import { atSize } from "./sizes.js";
import { measure, placingTracks, stillOf } from "./stills.js";
import { assign, ownersIn, walk } from "./tree.js";

/**
 * @typedef {object} Setting One of the sizes and moments in which an edit is made.
 * @property {Doc} doc The scene there, before the edit.
 * @property {Doc} shown The one on show, by which to decide what must be alike in all.
 * @property {Scene} written The scene in that size, with its keyframes and shares.
 * @property {Fields} size That size, as the scene names it.
 */

/**
 * @typedef {object} Reshaping
 * @property {string} action What it is called, such as "Ungroup".
 * @property {string[]} ids The layers that it concerns.
 * @property {string[]} [held] Those that must not move, if not all.
 * @property {(still: Scene, setting: Setting) => void} change
 * @property {boolean} [isField] Like any change of a field, it is for a named size alone while that is shown.
 * @property {boolean} [isRule] It is meant for the other sizes too, unless they place these layers themselves.
 * @property {string[]} [losses] Those that no box shows.
 */

/** The edit in one size. @type {(open: Doc, shown: Doc, size: Fields, edit: Reshaping) => Promise<Scene>} */
async function reshaped(open, shown, size, { ids, held = ids, change }) {
  const written = atSize(open.scene, size);
  const tracks = tracksAround(written, ids);
  /** @param {number[]} times */
  async function joined(times) {
    const samples = [];
    for (const time of times) {
      const doc = await measure(stillOf(written, time), open);
      const after = structuredClone(doc.pose);
      change(after, { doc, shown, written, size });
      conform(after);
      await settle(after, doc, held, open);
      samples.push({ time, before: doc.pose, after });
    }
    return retracked(written, samples, tracks);
  }
  const first = await joined(timesOf(tracks, fpsOf(written)));
  const { scene } = first.isRough ? await joined(framesOf(tracks, fpsOf(written))) : first;
  restoreShares(scene, { ...open, scene: written, width: written.width, height: written.height });
  return scene;
}

/** The tracks that may move some layers, or their groups. @type {(scene: Scene, ids: string[]) => Json[]} */
function tracksAround(scene, ids) {
  const layers = scene.layers.filter((top) => scene.layout || walk([top]).some(({ id }) => ids.includes(id)));
  return ownersIn({ ...scene, layers }).flatMap((owner) => placingTracks(owner).map(([, track]) => track));
}

/** @type {(open: Doc, edit: Reshaping) => Promise<{scene: Scene, losses: string[]}>} */
async function workOut(open, edit) {
  const { scene: old, view } = open;
  const [sizes, name] = [Object.entries(old.sizes ?? {}), view.size];
  const onShow = name ? old.sizes[name] : {};
  const shown = await measure(stillOf(atSize(old, onShow), view.time), open);
  const isOwn = Boolean(edit.isField && name);
  const scene = isOwn ? atSize(old) : await reshaped(open, shown, {}, edit);
  assign(scene, { width: old.width, height: old.height, sizes: structuredClone(old.sizes) });
  const kept = sizes.filter(([one, size]) =>
    isOwn ? one === name : !edit.isRule || placesItself(size, old, scene, edit.ids),
  );
  for (const [one, size] of kept)
    scene.sizes[one] = overriding(size, old, scene, await reshaped(open, shown, size, edit));

  const others =
    edit.isRule || isOwn ? [] : [null, ...sizes.map(([one]) => one)].filter((one) => one !== name);
  const times = (/** @type {Scene} */ sized) => timesOf(tracksAround(sized, edit.ids), fpsOf(old));
  const losses = await lossesOf(open, scene, { name, onShow, others, times, isProbed: !edit.isField });
  return { scene, losses: [...(edit.losses ?? []), ...losses] };
}

/**
 * Makes it as one edit.
 * @param {Session} session
 * @param {Reshaping} edit
 * @returns {Promise<boolean>} False if the user would rather not.
 */
export async function reshape(session, edit) {
  const open = session.doc;
  const { scene, losses } = await session.expecting(awaited(workOut(open, edit))).catch((error) => {
    if (!Problem.caught(error).isPassing) throw error;
    throw new Problem("The service has not said where the layers lie. Try again when it is back.");
  });
  const list = html`<ul class="unsupported">${losses.map((loss) => html`<li>${loss}</li>`)}</ul>`;
  if (losses.length && !(await ask("This will not keep everything", list, { action: edit.action })))
    return false;
  if (!same(session.doc.scene, open.scene)) return reshape(session, edit);
  replaceScene(session, scene);
  return true;
}

/** As one edit, whatever moment and size are on show. @type {(session: Session, scene: Scene) => void} */
export const replaceScene = (session, scene) =>
  session.edit(
    (now) => {
      for (const name of Object.keys(now)) delete now[name];
      Object.assign(now, scene);
    },
    { isUnposed: true },
  );
