// The scene over time: a ruler to scrub, and a lane of keyframes for each animated field.

import { ACTIONS } from "../actions.js";
import { exportAnimation } from "../files/export.js";
import { captionOf } from "../form/words.js";
import { html, live, nothing, render } from "../lit.js";
import { tidy } from "../scene/geometry.js";
import { animated } from "../scene/keyframes.js";
import { animatable, animate } from "../scene/tracks.js";
import { learnLengths, lengthOf } from "../stage/footage.js";
import { framesPerSecond, halt, isTimelineOpen, scrub } from "../stage/playing.js";
import { doc, state, update, watch } from "../state.js";
import { newestOnly } from "../tasks.js";
import { inTurn } from "../turns.js";
import { element, icon, iconButton } from "../widgets.js";
import { footageView, nameOf, shareOf, trackView } from "./lanes.js";

/** So that rounding cannot put the last frame beyond the slider. */
const HAIR = 1e-6;

const panel = element("timeline");

function adderView() {
  const id = state.selection[0] ?? null;
  /** @param {Input} event */
  function add({ target }) {
    const path = target.value;
    target.value = "";
    inTurn(() => animate(id, path));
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
  const tracks = animated(doc().sized).flatMap(({ id = null, animate: tracks }) =>
    Object.entries(tracks).map(([path, track]) => trackView(id, path, track)),
  );
  const files = [...doc().layers.values()].filter(lengthOf);
  const hint = tracks.length
    ? "Go to another moment, and change the field: that sets a keyframe."
    : "Choose a field to give it its first keyframe.";
  return html`
    ${transport}
    <div class="tracks">${files.map((layer) => footageView(layer, lengthOf(layer)))}${tracks}</div>
    <div class="line">${adderView()}<p>${hint}</p></div>`;
}

/** While the timeline is out of sight, says that the scene is at a moment, and that an edit sets a keyframe there. */
function momentView() {
  const { scene, view, layers } = doc();
  const owners = state.selection.length ? state.selection.map((id) => layers.get(id)) : [scene];
  const isKeyed = owners.some((owner) => owner?.animate);
  if (!isKeyed && !view.time) return null;
  return html`<button title="Open the timeline" @click=${() => update({ drawer: "timeline", tab: "timeline" })}>
    ${icon("diamond")}${isKeyed ? "Edits set keyframes at" : "Showing"} ${tidy(view.time)} s</button>`;
}

const draw = () => render(state.doc ? timelineView() : nothing, panel);

const findFootage = newestOnly(async () => {
  if (state.doc && isTimelineOpen() && (await learnLengths([...state.doc.layers.values()]))) draw();
});

export function mountTimeline() {
  const moment = Object.assign(document.createElement("div"), { id: "moment" });
  element("stage").after(moment);
  panel.tabIndex = -1;
  // Here these keys are for keyframes, and never for the selected layer.
  panel.addEventListener(
    "keydown",
    (event) => /^(Delete|Backspace)$/.test(event.key) && event.preventDefault(),
  );
  watch(["doc", "selection", "duration"], draw);
  watch(["preview"], () => state.preview?.changes.every(({ fields }) => !("start" in fields)) || draw());
  watch(["doc", "drawer", "tab"], findFootage);
  watch(["doc", "selection"], () => render((state.doc && momentView()) ?? nothing, moment));
  watch(["doc", "duration", "playhead", "playing"], () =>
    render(state.doc ? transportView() : nothing, transport),
  );
}
