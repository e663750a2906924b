// The fields of the selected layer, or else of the canvas.

import { fieldOf } from "../form/binding.js";
import { CONTROLS } from "../form/controls.js";
import { fieldView } from "../form/fields.js";
import { hold } from "../form/held.js";
import { abandonMistakes, problemsView } from "../form/mistakes.js";
import { schemas } from "../form/schema.js";
import { sectionsOf } from "../form/sections.js";
import { html, keyed, nothing, render } from "../lit.js";
import { layerOf, session, state, update, watch } from "../state.js";
import { inTurn } from "../turns.js";
import { element } from "../widgets.js";

const panel = element("properties");
/** What the panel shows: a session, or a reference to a layer. @type {object | null} */
let subject = null;

/** @type {(owner: Owner, names: string[]) => unknown} */
const fieldsView = (owner, names) =>
  html`<div class="fields">${names.map((name) => fieldView(fieldOf(session(), owner, name)))}</div>`;

/** @param {string} id */
function layerView(id) {
  const name = fieldOf(session(), id, "id");
  return html`
    <header class="title">${CONTROLS.text(name, {})}</header>
    ${problemsView(name)}
    <div class="scroller">
      ${sectionsOf(layerOf(id), Object.keys(schemas.Layer.properties)).map(
        ([title, names]) =>
          html`<details ?open=${title !== "More"}><summary>${title}</summary>${fieldsView(id, names)}</details>`,
      )}
    </div>`;
}

const canvasView = () => html`
  <header><h2>Canvas</h2></header>
  <div class="scroller">
    ${fieldsView(
      null,
      Object.keys(schemas.Scene.properties).filter((name) => name !== "layers"),
    )}
    <p class="empty">Click a layer to select it. Clicks pass through its clear parts.</p>
  </div>`;

const severalView = () => html`
  <header><h2>${state.selection.length} layers</h2></header>
  <p class="empty">They move together. Group them to scale or turn them as one.</p>`;

function draw() {
  const { session, selection } = state;
  const [id] = selection;
  const now = selection.length > 1 ? null : id === undefined ? session : (session?.reference(id) ?? null);
  if (now !== subject) {
    // A box that is taken away with typing in it would drop that.
    /** @type {HTMLElement | null} */ (panel.querySelector(":focus"))?.blur();
    subject = now;
    hold(null);
    abandonMistakes();
  }
  if (!session) render(nothing, panel);
  else if (selection.length > 1) render(severalView(), panel);
  else render(keyed(subject, id === undefined ? canvasView() : layerView(id)), panel);
}

/** @param {"id" | "text"} name */
export function focusField(name) {
  update({ tab: "properties" });
  inTurn(() =>
    /** @type {HTMLInputElement | null} */ (
      panel.querySelector(`#field-${name === "id" ? "name" : name}`)
    )?.select(),
  );
}

export function mountProperties() {
  element("stage").addEventListener("dblclick", () => focusField("text"));
  watch(["doc", "selection", "mistakes", "preview"], draw);
}
