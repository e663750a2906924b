// A slider over the stage, where depth matters: it moves the selected layer, or sets the lens's blur.

import { fieldOf } from "../form/binding.js";
import { slider } from "../form/controls.js";
import { partsOf } from "../form/fields.js";
import { schemas } from "../form/schema.js";
import { html, keyed, nothing, render } from "../lit.js";
import { clippedTo, hasVaryingDepth, holderOf, usesDepth } from "../scene/tree.js";
import { doc, layerOf, session, state, update, watch } from "../state.js";
import { element, iconButton } from "../widgets.js";

/** The most blur that the slider offers, as a share of the canvas's longer side. */
const MOST_BLUR = 0.08;

function lensView() {
  const lens = fieldOf(session(), null, "lens");
  if (!lens.value) return html`<span>Click what should be sharp</span>`;
  const blur = /** @type {Field} */ (partsOf(lens, schemas.Lens).find(({ name }) => name === "blur"));
  const most = Math.ceil(Math.max(blur.value ?? 0, MOST_BLUR * Math.max(doc().width, doc().height)));
  function remove() {
    lens.apply(() => null, { source: lens });
    update({ focusing: false });
  }
  return html`
    <span>Blur</span>${slider(blur, [0, most, 1], "Strength of the blur")}
    ${iconButton("trash-2", "Remove the lens", remove)}`;
}

function depthView() {
  const [id, other] = state.selection;
  if (id === undefined || other !== undefined || state.writing) return null;
  if (hasVaryingDepth(layerOf(id)) || clippedTo(layerOf(id)) || !usesDepth(holderOf(doc(), id))) return null;
  const control = slider(fieldOf(session(), id, "depth"), [0, 1, 0.005], "Move through the scene");
  return keyed(session().reference(id), html`<span>Near</span>${control}<span>Far</span>`);
}

export function mountDepthbar() {
  watch(["doc", "selection", "focusing", "writing", "preview"], () => {
    const view = state.doc && (state.focusing ? lensView() : depthView());
    element("depthbar").hidden = !view;
    element("stage").classList.toggle("focusing", state.focusing);
    render(view ?? nothing, element("depthbar"));
  });
}
