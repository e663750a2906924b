// The lanes of the timeline: the keyframes of an animated field, and the stretch for which a file plays.

import { captionOf } from "../form/words.js";
import { html, live, nothing } from "../lit.js";
import { applyChanges } from "../scene/commands.js";
import { tidy } from "../scene/geometry.js";
import { keyframeAt } from "../scene/keyframes.js";
import { editKeyframe, editTrack, removeKeyframe, toggleKeyframe } from "../scene/tracks.js";
import { framesPerSecond, goTo, onFrame } from "../stage/playing.js";
import { doc, state, update } from "../state.js";
import { inTurn } from "../turns.js";
import { iconButton } from "../widgets.js";

/** @typedef {import("../scene/keyframes.js").Keyframe} Keyframe */

const EASINGS = {
  linear: "Linear",
  "ease-in": "Ease in",
  "ease-out": "Ease out",
  "ease-in-out": "Ease in and out",
  "step-end": "Jump",
};
const SLACK = 4;
/** @type {Record<string, number>} */
const FRAMES = { ArrowLeft: 1, ArrowRight: -1 };

/** @param {string} path */
export const nameOf = (path) => captionOf(path.replaceAll(".", " "));

/** @param {number} time */
export const shareOf = (time) => Math.min(1, time / state.duration);

/**
 * Follows a drag along a lane, in seconds from the press.
 * @param {PointerEvent} press
 * @param {(seconds: number, mark: HTMLElement) => void} follow
 * @param {(mark: HTMLElement, isKept: boolean) => void} end
 */
function slide(press, follow, end) {
  const mark = /** @type {HTMLElement} */ (press.currentTarget);
  const perPixel = state.duration / (mark.parentElement?.clientWidth ?? 1);
  let [hasMoved, isKept] = [false, false];
  mark.setPointerCapture(press.pointerId);
  mark.focus();
  mark.onpointermove = ({ clientX }) => {
    hasMoved ||= Math.abs(clientX - press.clientX) > SLACK;
    if (hasMoved) follow((clientX - press.clientX) * perPixel, mark);
  };
  mark.onpointerup = () => (isKept = true);
  mark.onlostpointercapture = () => {
    Object.assign(mark, { onpointermove: null, onpointerup: null, onlostpointercapture: null });
    end(mark, isKept);
  };
}

/** @type {(id: Owner, name: string, lane: unknown, tools: unknown) => unknown} */
const laneView = (id, name, lane, tools) => html`
  <div class="track ${(state.selection[0] ?? null) === id ? "chosen" : ""}">
    <button class="quiet name" title="${id ?? "Scene"} ${name.toLowerCase()}"
      @click=${() => update({ selection: id === null ? [] : [id] })}>
      <span>${id ?? "Scene"}</span><small>${name}</small>
    </button>
    <div class="lane">${lane}</div>
    <div class="tools">${tools}</div>
  </div>`;

/** A press goes to it, and a drag moves it. @type {(id: Owner, path: string, time: number, label: string) => unknown} */
function keyframeView(id, path, time, label) {
  /** @param {PointerEvent} press */
  function grab(press) {
    let to = time;
    slide(
      press,
      (seconds, mark) => {
        to = onFrame(time + seconds);
        mark.style.setProperty("--at", String(shareOf(to)));
      },
      (mark, isKept) => {
        mark.style.setProperty("--at", String(shareOf(time)));
        if (!isKept) return;
        editKeyframe(id, path, time, ([, ...rest]) => /** @type {Keyframe} */ ([to, ...rest]));
        goTo(to);
      },
    );
  }
  /** @param {KeyboardEvent} event */
  function remove(event) {
    if (event.key !== "Delete" && event.key !== "Backspace") return;
    // The focus must not fall to the page, where the same key again would delete the layer.
    /** @type {HTMLElement} */ (event.target).closest("section")?.focus();
    removeKeyframe(id, path, time);
  }
  return html`<button class="keyframe" .style=${`--at: ${shareOf(time)}`} aria-label="${label} at ${time} s"
    aria-pressed=${Boolean(keyframeAt([[time, 0]], doc().view.time))} @pointerdown=${grab} @keydown=${remove}
    @click=${(/** @type {MouseEvent} */ { detail }) => detail || goTo(time)}></button>`;
}

/** @type {(id: Owner, path: string, track: Keyframe[]) => unknown} */
export function trackView(id, path, track) {
  const label = `${id ?? "Scene"} ${nameOf(path).toLowerCase()}`;
  const here = keyframeAt(track, doc().view.time);
  // An easing says how a keyframe is reached. Nothing leads to the first, so there it is the next one's.
  const eased = here === track[0] ? track.find(([time]) => time > here[0]) : here;
  const easing = eased?.[2] ?? "linear";
  /** @param {Input} event */
  const ease = ({ target: { value } }) =>
    eased &&
    editKeyframe(id, path, eased[0], ([at, to]) => (value === "linear" ? [at, to] : [at, to, value]));
  const tools = html`
    <select aria-label="Easing of ${label}" title="How this keyframe is ${eased === here ? "reached" : "left"}"
      ?disabled=${!eased} @change=${ease}>
      ${Object.entries({ [easing]: easing, ...EASINGS }).map(
        ([value, name]) => html`<option value=${value} .selected=${live(value === easing)}>${name}</option>`,
      )}
    </select>
    ${iconButton("diamond", `Keyframe of ${label}`, () => toggleKeyframe(id, path), { pressed: Boolean(here) })}
    ${iconButton("x", `Stop animating ${label}`, () => editTrack(id, path, () => []))}`;
  return laneView(
    id,
    nameOf(path),
    track.map(([time]) => keyframeView(id, path, time, label)),
    tools,
  );
}

/**
 * The bar is the file. It is pulled to the left, past the scene's beginning, to start later in it.
 * @type {(layer: Layer, length: number) => unknown}
 */
export function footageView({ id, start: stored = 0 }, length) {
  const start = state.preview?.changes.find((change) => change.id === id)?.fields.start ?? stored;
  const frame = 1 / framesPerSecond();
  /** @type {(seconds: number) => Change[]} */
  function startingAt(seconds) {
    const last = Math.max(0, Math.ceil(tidy(length / frame)) - 1);
    return [
      { id, fields: { start: tidy(Math.max(0, Math.min(last, Math.round(seconds / frame))) * frame, 3) } },
    ];
  }
  /** @param {Change[]} changes */
  const enter = ([{ fields }]) =>
    inTurn(() => applyChanges([{ id, fields: { start: fields.start || null } }]));
  /** @param {PointerEvent} press */
  function grab(press) {
    update({ selection: [id] });
    slide(
      press,
      (seconds) => update({ preview: { changes: startingAt(stored - seconds) } }),
      (_, isKept) => {
        if (isKept && state.preview) enter(state.preview.changes);
        update({ preview: null });
      },
    );
  }
  /** @param {KeyboardEvent} event */
  function step(event) {
    if (!(event.key in FRAMES)) return;
    event.preventDefault();
    enter(startingAt(stored + FRAMES[event.key] * frame * (event.shiftKey ? 10 : 1)));
  }
  const left = Math.max(0, length - start);
  const bar = html`<div class="footage ${start ? "cut" : ""}" role="slider" tabindex="0" aria-label="Start of ${id}"
    aria-valuemin="0" aria-valuemax=${length} aria-valuenow=${start} title="Drag to the left to start later in the file"
    .style=${`--share: ${shareOf(left)}`} @pointerdown=${grab} @keydown=${step}></div>`;
  const words = html`<p>${start ? html`From ${tidy(start)} of ` : nothing}${tidy(length)} s</p>`;
  return laneView(id, "Plays", bar, words);
}
