// The fields of the selected layer, or else of the canvas.

import { CONTROLS } from "../form/controls.js";
import { fieldView } from "../form/fields.js";
import { isComplete, loadSchemas, schemas } from "../form/schema.js";
import { presetsFor, sectionsOf } from "../form/sections.js";
import { html, keyed, nothing, render } from "../lit.js";
import { notify } from "../notices.js";
import { boxOf, renameLayer } from "../scene/commands.js";
import { tidy } from "../scene/geometry.js";
import { edit } from "../scene/session.js";
import { assign, finder, kindOf } from "../scene/tree.js";
import { Problem } from "../service/problem.js";
import { doc, layerOf, placeOf, state, update, watch } from "../state.js";
import { inTurn } from "../tasks.js";
import { element } from "../widgets.js";

/** @typedef {string | null} Owner A layer's id, or null for the canvas. */

const panel = element("properties");

/** @type {(owner: Owner) => Fields} */
const storedFields = (owner) => (owner === null ? doc().scene : (doc().layers.get(owner) ?? {}));

/** @type {(owner: Owner, name: string) => Draft | null} */
const draftOf = (owner, name) =>
  state.draft?.owner === owner && state.draft.name === name ? state.draft : null;

/** @type {(owner: Owner, name: string, value: Json) => Promise<unknown>} */
function store(owner, name, value) {
  if (owner === null) return edit((scene) => assign(scene, { [name]: value }));
  if (name === "id") return renameLayer(owner, value ?? owner);
  return edit((scene) => {
    const { layer } = finder(scene)(owner);
    // Corners take the place of the other placement fields, and the layer should not jump.
    const switches = name === "corners" && !(value && layer.corners);
    assign(layer, switches ? boxOf(owner)[value ? "asCorners" : "withoutCorners"]() : { [name]: value });
  });
}

/** @type {(owner: Owner, name: string) => Field} */
function fieldOf(owner, name) {
  const previewed = state.preview?.changes.find(({ id }) => id === owner)?.fields;
  const draft = draftOf(owner, name);
  const value =
    previewed && name in previewed ? previewed[name] : draft ? draft.value : storedFields(owner)[name];

  /** @type {Field["apply"]} */
  function apply(change, live) {
    const wanted = { owner, name, value: change(value) };
    if (!isComplete(wanted.value)) return update({ draft: wanted });
    if (live) {
      if (owner !== null) update({ preview: { changes: [{ id: owner, fields: { [name]: wanted.value } }] } });
      return;
    }
    update({ draft: wanted });
    inTurn(async () => {
      try {
        await store(owner, name, draft ? wanted.value : change(storedFields(owner)[name]));
        if (state.draft === wanted) update({ draft: null });
      } catch (error) {
        const { message, document: problem } = Problem.caught(error);
        const isOwn = problem.field === name && (problem.layer ?? null) === owner;
        update({ draft: { ...wanted, message: isOwn ? problem.cause : message } });
      }
      update({ preview: null });
    });
  }

  const box = owner === null ? doc() : placeOf(owner);
  return {
    name,
    path: [name === "id" ? "name" : name],
    schema: schemas[owner === null ? "Scene" : "Layer"].properties[name],
    value,
    required: owner !== null && name === kindOf(layerOf(owner)),
    fallback: name === "width" || name === "height" ? tidy(box[name]) : undefined,
    presets: presetsFor(box),
    apply,
  };
}

/** @type {(owner: Owner, name: string) => unknown} */
function problemView(owner, name) {
  const message = draftOf(owner, name)?.message;
  return message ? html`<p class="problem" role="alert">${message}</p>` : nothing;
}

/** @type {(owner: Owner, names: string[]) => unknown} */
const fieldsView = (owner, names) =>
  html`
  <div class="fields">
    ${names.map((name) => html`${fieldView(fieldOf(owner, name))}${problemView(owner, name)}`)}
  </div>`;

/** @param {string} id */
const layerView = (id) => html`
  <header class="title">${CONTROLS.text(fieldOf(id, "id"), {})}</header>
  ${problemView(id, "id")}
  <div class="scroller">
    ${sectionsOf(layerOf(id), Object.keys(schemas.Layer.properties)).map(
      ([title, names]) =>
        html`<details ?open=${title !== "More"}><summary>${title}</summary>${fieldsView(id, names)}</details>`,
    )}
  </div>`;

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
  const { doc, selection, draft } = state;
  const owner = selection[0] ?? null;
  if (draft && draft.owner !== owner && draft.message) {
    notify({ subject: `${draft.owner ?? "Canvas"}, ${draft.name}:`, text: draft.message, failed: true });
    update({ draft: null });
  }
  if (!doc) render(nothing, panel);
  else if (selection.length > 1) render(severalView(), panel);
  else render(keyed(`${doc.id}/${owner}`, owner === null ? canvasView() : layerView(owner)), panel);
}

/** @param {"id" | "text"} name */
export async function focusField(name) {
  update({ tab: "properties" });
  await inTurn(() => {});
  /** @type {HTMLInputElement | null} */ (
    panel.querySelector(`#field-${name === "id" ? "name" : name}`)
  )?.select();
}

export async function mountProperties() {
  element("stage").addEventListener("dblclick", () => focusField("text"));
  await loadSchemas();
  watch(["doc", "selection", "draft", "preview"], draw);
}
