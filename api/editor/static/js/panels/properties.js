// The fields of the selected layer, or else of the canvas.

import { ACTIONS } from "../actions.js";
import { answers } from "../form/asked.js";
import { fieldOf } from "../form/binding.js";
import { CONTROLS } from "../form/controls.js";
import { fieldView } from "../form/fields.js";
import { fontView } from "../form/fonts.js";
import { held, hold } from "../form/held.js";
import { layoutView, pinView } from "../form/layout.js";
import { abandonMistakes, problemsView } from "../form/mistakes.js";
import { canvasSections, sectionsOf, startsOpen } from "../form/sections.js";
import { bindingsView, bindingView, conditionView, repeatView } from "../form/template.js";
import { variablesView } from "../form/variables.js";
import { html, keyed, nothing, render, repeat } from "../lit.js";
import { boxOf } from "../scene/commands.js";
import { distancesOf } from "../scene/pins.js";
import { holderOf } from "../scene/tree.js";
import { doc, layerOf, session, state, update, watch } from "../state.js";
import { newestOnly, pause } from "../tasks.js";
import { inTurn } from "../turns.js";
import { element, icon, iconButton } from "../widgets.js";
import { showHistory } from "./history.js";
import { treatmentsView } from "./treatments.js";

const FOLLOWING_MS = 250;

const panel = element("properties");
/** What the panel shows: a session, or a reference to a layer. @type {object | null} */
let subject = null;

/** @type {(owner: Owner) => Fields} */
const fieldsOf = (owner) => (owner === null ? doc().pose : layerOf(owner));

/** A field that is bound shows where its value comes from, in place of the value. @type {(owner: Owner, name: string, all: string[]) => unknown} */
function controlView(owner, name, all) {
  const [open, fields] = [session(), fieldsOf(owner)];
  const content = ["text", "image", "qr"].find((kind) => fields[kind] != null) ?? null;
  const [field, isBound] = [fieldOf(open, owner, name), name in (fields.bind ?? {})];
  if (name === content)
    return html`${isBound ? nothing : fieldView(field)}${bindingView(open, owner, name, true)}`;
  if (isBound) return nothing;
  if (name === "bind") return bindingsView(open, owner, content, all);
  if (name === "layout") return layoutView(field);
  if (owner === null) return name === "data" ? variablesView(field) : fieldView(field);
  if (name === "when") return conditionView(open, owner);
  if (name === "repeat") return repeatView(open, owner, ACTIONS.flow.run);
  if (name === "font") return fontView(field, fields.font_name);
  return name === "pin" ? pinView(field, distancesOf(boxOf(owner))) : fieldView(field);
}

/** @type {(owner: Owner, sections: [title: string, names: string[]][]) => unknown} */
function sectionsView(owner, sections) {
  const all = sections.flatMap(([, names]) => names);
  /** @param {[string, string[]]} section */
  function sectionView([title, names]) {
    const count = names.filter((name) => fieldsOf(owner)[name] != null).length;
    return html`
      <details ?open=${startsOpen(title, session())} ?hidden=${!names.length}>
        <summary><span>${title}</span>${count ? html`<small>${count} set</small>` : nothing}</summary>
        <div class="fields">${repeat(
          names,
          (name) => name,
          (name) => controlView(owner, name, all),
        )}</div>
      </details>`;
  }
  return html`
    <div class="scroller">
      ${owner === null ? nothing : treatmentsView(session(), layerOf(owner))}${sections.map(sectionView)}
    </div>`;
}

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
  watch(["doc", "selection", "mistakes", "unsaved", "tables"], draw);
  answers.addEventListener("change", draw);
  // The numbers follow a drag only a few times a second, which leaves the time to the picture.
  const follow = newestOnly(() => pause(FOLLOWING_MS).then(draw));
  watch(["preview"], () => (state.preview?.changes.some(({ corners }) => corners) ? follow() : draw()));
}
