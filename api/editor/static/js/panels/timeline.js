// The scene over time: a ruler to scrub, and a lane of keyframes for each animated field.

import { ACTIONS } from "../actions.js";
import { exportAnimation } from "../files/export.js";
import { captionOf } from "../form/words.js";
import { html, live, nothing, render } from "../lit.js";
import { animated, keyframeAt } from "../scene/keyframes.js";
import { animatable, editKeyframe, editTrack, toggleKeyframe } from "../scene/tracks.js";
import { framesPerSecond, goTo, halt, onFrame, scrub } from "../stage/playing.js";
import { doc, state, update, watch } from "../state.js";
import { element, icon, iconButton } from "../widgets.js";

/** @typedef {import("../scene/keyframes.js").Keyframe} Keyframe */

const EASINGS = {
  linear: "Linear",
  "ease-in": "Ease in",
  "ease-out": "Ease out",
  "ease-in-out": "Ease in and out",
  "step-end": "Jump",
};
const SLACK = 4;
/** So that rounding cannot put the last frame beyond the slider. */
const HAIR = 1e-6;

const panel = element("timeline");

/** @param {string} path */
const nameOf = (path) => captionOf(path.replaceAll(".", " "));

/** @param {number} time */
const shareOf = (time) => Math.min(1, time / state.duration);

/**
 * A press goes to a keyframe, and a drag moves it.
 *
 * @type {(id: Owner, path: string, time: number, press: PointerEvent) => void}
 */
function grab(id, path, time, press) {
  const mark = /** @type {HTMLElement} */ (press.currentTarget);
  const perPixel = state.duration / (mark.parentElement?.clientWidth ?? 1);
  let to = time;
  mark.setPointerCapture(press.pointerId);
  mark.onpointermove = ({ clientX }) => {
    if (to !== time || Math.abs(clientX - press.clientX) > SLACK)
      to = onFrame(time + (clientX - press.clientX) * perPixel);
    mark.style.translate = `${(to - time) / perPixel}px`;
  };
  mark.onlostpointercapture = () => {
    Object.assign(mark, { onpointermove: null, onlostpointercapture: null }).style.translate = "";
    editKeyframe(id, path, time, ([, ...rest]) => /** @type {Keyframe} */ ([to, ...rest]));
    goTo(to);
  };
}

/** @type {(id: Owner, path: string, track: Keyframe[]) => unknown} */
function trackView(id, path, track) {
  const [label, { time }] = [`${id ?? "Scene"} ${nameOf(path).toLowerCase()}`, doc().view];
  const here = keyframeAt(track, time);
  const easing = here?.[2] ?? "linear";
  /** @param {Input} event */
  const ease = ({ target: { value } }) =>
    editKeyframe(id, path, time, ([at, to]) => (value === "linear" ? [at, to] : [at, to, value]));
  return html`
    <div class="track ${(state.selection[0] ?? null) === id ? "chosen" : ""}">
      <button class="quiet name" title=${label} @click=${() => update({ selection: id === null ? [] : [id] })}>
        <span>${id ?? "Scene"}</span><small>${nameOf(path)}</small>
      </button>
      <div class="lane">
        ${track.map(
          ([
            at,
          ]) => html`<button class="keyframe" .style=${`--at: ${shareOf(at)}`} aria-label="${label} at ${at} s"
            aria-pressed=${at === here?.[0]}
            @pointerdown=${(/** @type {PointerEvent} */ event) => grab(id, path, at, event)}
            @click=${(/** @type {MouseEvent} */ { detail }) => detail || goTo(at)}></button>`,
        )}
      </div>
      <div class="tools">
        <select aria-label="Easing of ${label}" title="How this keyframe is reached"
          ?disabled=${!here} @change=${ease}>
          ${Object.entries({ [easing]: easing, ...EASINGS }).map(
            ([value, name]) =>
              html`<option value=${value} .selected=${live(value === easing)}>${name}</option>`,
          )}
        </select>
        ${iconButton("diamond", `Keyframe of ${label}`, () => toggleKeyframe(id, path), {
          pressed: Boolean(here),
        })}
        ${iconButton("x", `Stop animating ${label}`, () => editTrack(id, path, () => []))}
      </div>
    </div>`;
}

function adderView() {
  const id = state.selection[0] ?? null;
  /** @param {Input} event */
  function add({ target }) {
    const path = target.value;
    target.value = "";
    toggleKeyframe(id, path);
    target.blur();
  }
  return html`
    <select class="adder" aria-label="Animate" @change=${add}>
      <option value="">Animate ${id ?? "the scene"}…</option>
      ${animatable(id).map((path) => html`<option value=${path}>${nameOf(path)}</option>`)}
    </select>`;
}

function transportView() {
  const [time, duration] = [state.playhead ?? doc().view.time, state.duration];
  const action = state.playing ? "pause" : "play";
  panel.style.setProperty("--now", String(shareOf(time)));
  return html`
    <div class="name">
      ${iconButton(action, captionOf(action), ACTIONS.play.run, { hint: "P" })}
      <output>${time.toFixed(2)} <small>of ${duration} s</small></output>
    </div>
    <input type="range" aria-label="Time" max=${duration + HAIR} step=${1 / framesPerSecond()}
      .value=${live(String(time))} .style=${`--share: ${shareOf(time)}`}
      @input=${(/** @type {Input} */ { target }) => scrub(target.valueAsNumber)}
      @change=${halt} @pointerup=${halt}>
    <div class="tools">
      <button aria-label="Export animation" @click=${exportAnimation}>${icon("download")}Export…</button>
    </div>`;
}

const transport = Object.assign(document.createElement("div"), { className: "track transport" });

function timelineView() {
  const tracks = animated(doc().sized).flatMap(({ id = null, animate }) =>
    Object.entries(animate).map(([path, track]) => trackView(id, path, track)),
  );
  const hint = tracks.length
    ? "Go to another moment, and change the field: that sets a keyframe."
    : "Choose a field to give it its first keyframe.";
  return html`
    ${transport}
    <div class="tracks">${tracks}</div>
    <div class="line">${adderView()}<p>${hint}</p></div>`;
}

export function mountTimeline() {
  watch(["doc", "selection", "duration"], () => render(state.doc ? timelineView() : nothing, panel));
  watch(["doc", "duration", "playhead", "playing"], () =>
    render(state.doc ? transportView() : nothing, transport),
  );
}
