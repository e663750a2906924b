// The fields of the selected layer, or else of the canvas.

import { ACTIONS } from "../actions.js";
import { fieldOf } from "../form/binding.js";
import { CONTROLS } from "../form/controls.js";
import { fieldView } from "../form/fields.js";
import { held, hold } from "../form/held.js";
import { layoutView, pinView } from "../form/layout.js";
import { abandonMistakes, problemsView } from "../form/mistakes.js";
import { canvasSections, SELDOM, sectionsOf } from "../form/sections.js";
import { html, keyed, nothing, render, repeat } from "../lit.js";
import { boxOf } from "../scene/commands.js";
import { distancesOf } from "../scene/pins.js";
import { holderOf } from "../scene/tree.js";
import { doc, layerOf, session, state, update, watch } from "../state.js";
import { newestOnly, pause } from "../tasks.js";
import { inTurn } from "../turns.js";
import { element, icon, iconButton } from "../widgets.js";
import { showHistory } from "./history.js";

const FOLLOWING_MS = 250;

const panel = element("properties");
/** What the panel shows: a session, or a reference to a layer. @type {object | null} */
let subject = null;

/** @type {(owner: Owner, name: string) => unknown} */
function controlView(owner, name) {
  const field = fieldOf(session(), owner, name);
  if (name === "layout") return layoutView(field);
  return name === "pin" && owner !== null ? pinView(field, distancesOf(boxOf(owner))) : fieldView(field);
}

/** @type {(owner: Owner, sections: [title: string, names: string[]][]) => unknown} */
const sectionsView = (owner, sections) => html`
  <div class="scroller">
    ${sections.map(
      ([title, names]) => html`
        <details ?open=${!SELDOM.has(title)} ?hidden=${!names.length}>
          <summary>${title}</summary>
          <div class="fields">${repeat(
            names,
            (name) => name,
            (name) => controlView(owner, name),
          )}</div>
        </details>`,
    )}
  </div>`;

/** @param {string} id */
function layerView(id) {
  const name = fieldOf(session(), id, "id");
  return html`
    <header class="title">${CONTROLS.text(name, {})}</header>
    ${problemsView(name)}
    ${sectionsView(id, sectionsOf(layerOf(id), holderOf(doc(), id)))}`;
}

/** @param {Session} open */
const canvasView = (open) => html`
  <header class="title">
    <input id="field-name" aria-label="Scene name" placeholder="Untitled scene" maxlength="200"
      autocomplete="off" .value=${held(open.name)}
      @change=${(/** @type {Input} */ { target }) => open.rename(target.value.trim() || null)}>
    ${iconButton("history", "History", () => showHistory(open))}
  </header>
  ${sectionsView(null, canvasSections())}`;

const severalView = () => html`
  <header><h2>${state.selection.length} layers</h2></header>
  <p class="empty">They move together. Group them to scale or turn them as one.</p>
  <button class="lone" @click=${ACTIONS.flow.run}>${icon("columns-3")}${ACTIONS.flow.label}</button>`;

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
  else render(keyed(subject, id === undefined ? canvasView(session) : layerView(id)), panel);
}

/** Of the selected layer, or else of the scene. */
export function focusName() {
  update({ tab: "properties" });
  inTurn(() => /** @type {HTMLInputElement | null} */ (panel.querySelector("#field-name"))?.select());
}

export function mountProperties() {
  watch(["doc", "selection", "mistakes", "unsaved"], draw);
  // The numbers follow a drag only a few times a second, which leaves the time to the picture.
  const follow = newestOnly(() => pause(FOLLOWING_MS).then(draw));
  watch(["preview"], () => (state.preview?.changes.some(({ corners }) => corners) ? follow() : draw()));
}
