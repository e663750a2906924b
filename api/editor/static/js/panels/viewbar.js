// The bar under the stage, and the hint on an empty one.

import { ACTIONS, actionButton } from "../actions.js";
import { html, render } from "../lit.js";
import { remember } from "../preferences.js";
import { isPlainStack } from "../scene/ordering.js";
import { state, update, watch } from "../state.js";
import { element, icon } from "../widgets.js";

/** @type {[Output, label: string, hint: string][]} */
const VIEWS = [
  ["color", "Colour", "The picture"],
  ["ids", "Ids", "The layer that a click picks, in false colours"],
  ["depth", "Depth", "Darker is nearer"],
];

/**
 * @type {(name: IconName, label: string, key: "raising" | "pulling" | "focusing", obstacle?: string) => unknown}
 */
const switchView = (name, label, key, obstacle) => html`
  <button class="quiet" title=${obstacle ?? label} aria-label=${label} aria-pressed=${state[key] && !obstacle}
    ?disabled=${obstacle} @click=${() => update({ [key]: !state[key] })}>
    ${icon(name)}<span class="roomy">${label}</span></button>`;

const whyNotRaise = () =>
  !state.doc || isPlainStack(state.doc.scene)
    ? undefined
    : "A click would upset this scene's depths or order";

const viewbarView = () => html`
  <div class="segments" role="group" aria-label="View">
    ${VIEWS.map(
      ([output, label, hint]) => html`<button title=${hint} aria-pressed=${state.output === output}
        @click=${() => update({ output })}>${label}</button>`,
    )}
  </div>
  <div class="tools">
    ${switchView("bring-to-front", "Raise on click", "raising", whyNotRaise())}
    ${switchView("vector-square", "Pull corners", "pulling")}
    ${switchView("focus", "Click to focus", "focusing")}
  </div>
  <div class="tools" role="group" aria-label="Zoom">
    ${actionButton(ACTIONS.zoomOut, "wide")}
    <button class="quiet zoom" title="Actual size (1)" @click=${ACTIONS.actualSize.run}>
      ${Math.round(state.camera.zoom * 100)}%
    </button>
    ${actionButton(ACTIONS.zoomIn, "wide")}${actionButton(ACTIONS.fit)}
  </div>`;

function hint() {
  if (state.doc) return state.doc.layers.size ? "" : "Drop or paste images here";
  return state.started ? "Open a scene, or drop an image to start one" : "";
}

export function mountViewbar() {
  watch(["raising"], () => remember("raising", state.raising));
  watch(["doc", "camera", "output", "raising", "pulling", "focusing"], () =>
    render(viewbarView(), element("viewbar")),
  );
  watch(["doc", "started"], () => {
    element("hint").textContent = hint();
  });
}
