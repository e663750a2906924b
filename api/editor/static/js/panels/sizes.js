// The scene's named sizes side by side, and what the one on show has of its own.

import { html, nothing, render, repeat } from "../lit.js";
import { fitted } from "../scene/fitting.js";
import { requestFor } from "../scene/looking.js";
import { finishTyping } from "../scene/sessions.js";
import { assign } from "../scene/tree.js";
import { state, update, watch } from "../state.js";
import { inTurn } from "../turns.js";
import { ask, element, iconButton } from "../widgets.js";
import { thumbnail } from "./thumbnail.js";

/** Twice the box in the strip, for dense screens. */
const PICTURE = { width: 144, height: 96 };
const USUAL = [
  { name: "square", width: 1080, height: 1080 },
  { name: "portrait", width: 1080, height: 1350 },
  { name: "story", width: 1080, height: 1920 },
  { name: "link-preview", width: 1200, height: 630 },
  { name: "banner", width: 728, height: 90 },
];
const WRITTEN_BY_THE_SERVICE = ["kept_fonts", "kept_estimates"];

/** @type {(session: Session, change: (sizes: Fields) => Fields) => void} */
const editSizes = (session, change) =>
  session.edit(
    (scene) => {
      const sizes = change(scene.sizes ?? {});
      assign(scene, { sizes: Object.keys(sizes).length ? sizes : null });
    },
    { isUnposed: true },
  );

/** Adds a size, or changes the name and the sides of one. @type {(session: Session, old?: string) => Promise<void>} */
export async function askForSize(session, old) {
  const { sizes = {}, width, height } = session.doc.scene;
  const usual = old ? [] : USUAL.filter(({ name }) => !sizes[name]);
  const first = old ? { name: old, ...sizes[old] } : (usual[0] ?? { name: "", width, height });
  const taken = ["all", ...Object.keys(sizes)]
    .filter((name) => name !== old)
    .map((name) => name.toLowerCase());
  /** @param {Input} event */
  function checkName({ target }) {
    const isValid = /^(?!\d+x\d+$)[a-z\d][\w-]*$/i.test(target.value);
    const fault = isValid ? "" : "Use a word of letters, digits, _ and -, such as story.";
    target.setCustomValidity(taken.includes(target.value.toLowerCase()) ? "That name is taken." : fault);
  }
  /** @param {{target: HTMLSelectElement}} event */
  function fill({ target: { form, selectedIndex } }) {
    for (const input of form?.querySelectorAll("input") ?? []) {
      input.value = /** @type {Fields} */ (usual[selectedIndex])[input.name];
      input.setCustomValidity("");
    }
  }
  const content = html`
    <label ?hidden=${!usual.length}>Usual sizes <select @change=${fill}>
      ${usual.map((one) => html`<option value=${one.name}>${one.name}, ${one.width} × ${one.height}</option>`)}
    </select></label>
    <label>Name
      <input name="name" required maxlength="64" autocomplete="off" value=${first.name} @input=${checkName}>
    </label>
    <div class="pair">
      <label>Width <input name="width" type="number" min="1" required value=${first.width}></label>
      <label>Height <input name="height" type="number" min="1" required value=${first.height}></label>
    </div>`;
  const answer = await ask(old ? "Change this size" : "Add a size", content, {
    action: old ? "Change" : "Add",
  });
  if (!answer) return;
  const name = String(answer.get("name"));
  const sides = { width: Number(answer.get("width")), height: Number(answer.get("height")) };
  editSizes(session, (now) => {
    const entries = Object.entries({ ...now, [old ?? name]: { ...now[old ?? name], ...sides } });
    return Object.fromEntries(entries.map(([one, size]) => [one === old ? name : one, size]));
  });
  show(session, name);
}

/** What has been begun belongs to the size that was on show. @type {(session: Session, size: string | null) => void} */
function show(session, size) {
  finishTyping();
  inTurn(() => {
    session.endRun();
    session.show({ size });
  });
}

/** One field, or else all. @type {(session: Session, name: string, id?: Owner, field?: string) => void} */
const revert = (session, name, id, field) =>
  editSizes(session, (sizes) => {
    const { width, height, overrides } = sizes[name];
    if (field) delete (id ? overrides[id] : sizes[name])[field];
    return field ? sizes : { ...sizes, [name]: { width, height } };
  });

/** @type {(session: Session, size: string | null) => unknown} */
function sizeView(session, size) {
  const { doc } = session;
  const { width, height } = size ? doc.scene.sizes[size] : doc.scene;
  const scale = Math.max(
    Math.min(PICTURE.width / width, PICTURE.height / height),
    1 / Math.min(width, height),
  );
  const shown = { doc: { ...doc, view: { ...doc.view, size } }, isStored: false };
  return html`
    <button class="quiet size" aria-pressed=${size === doc.view.size} @click=${() => show(session, size)}>
      ${thumbnail("answer", ...requestFor(shown, "image", { query: { scale } }))}
      <span>${size ?? "Main"} <small>${width} × ${height}</small></span>
    </button>`;
}

/** For a size that has nothing of its own yet. @type {(session: Session, name: string) => unknown} */
function startView(session, name) {
  const { scene } = session.doc;
  const overrides = fitted(scene, scene.sizes[name]);
  const fit = () => editSizes(session, (sizes) => ({ ...sizes, [name]: { ...sizes[name], overrides } }));
  return html`
    <p>Edits here change only <strong>${name}</strong>. Layers and their order are shared.</p>
    ${overrides ? html`<button @click=${fit}>Scale to fit</button>` : nothing}`;
}

/** @type {(session: Session, name: string) => unknown} */
function overridesView(session, name) {
  const { width, height, overrides = {}, ...canvas } = session.doc.scene.sizes[name];
  const owners = /** @type {[Owner, Fields][]} */ ([[null, canvas], ...Object.entries(overrides)]);
  const items = owners.flatMap(([id, patch]) => {
    const fields = Object.keys(patch).filter((field) => !WRITTEN_BY_THE_SERVICE.includes(field));
    const chips = fields.map((field) => {
      const [words, act] = [field.replaceAll("_", " "), () => revert(session, name, id, field)];
      return html`<span>${words}${iconButton("x", `Revert ${words} of ${id ?? "the canvas"}`, act)}</span>`;
    });
    const select = () => update({ selection: id ? [id] : [] });
    const owner = html`<button class="quiet" aria-label="Select ${id ?? "the canvas"}" @click=${select}>${id ?? "Canvas"}</button>`;
    return fields.length ? [html`<li>${owner}${chips}</li>`] : [];
  });
  if (!items.length) return startView(session, name);
  return html`
    <p class="lead">Only in <strong>${name}</strong></p>
    <ul aria-label="Overrides">${items}</ul>
    <button @click=${() => revert(session, name)}>Revert all</button>`;
}

/** @param {Session} session */
function stripView(session) {
  const { scene, view } = session.doc;
  const name = view.size;
  const remove = () => editSizes(session, ({ [String(name)]: _, ...others }) => others);
  return html`
    <div>
      <div class="strip">
        ${repeat(
          [null, ...Object.keys(scene.sizes)],
          (size) => size,
          (size) => sizeView(session, size),
        )}
      </div>
      <div class="tools">
        ${iconButton("sliders-horizontal", "Rename or resize this size", () => askForSize(session, String(name)), { disabled: !name })}
        ${iconButton("trash-2", "Delete this size", remove, { disabled: !name })}
        ${iconButton("plus", "Add another size", () => askForSize(session))}
      </div>
    </div>
    <div class="overrides">
      ${name ? overridesView(session, name) : html`<p>Edits here reach every size that has no value of its own.</p>`}
    </div>`;
}

export function mountSizes() {
  /** @type {Element | null} */
  let revealed = null;
  watch(["doc"], () => {
    const { session } = state;
    const isShown = session && Object.keys(session.doc.scene.sizes ?? {}).length;
    element("sizes").hidden = !isShown;
    render(isShown ? stripView(session) : nothing, element("sizes"));
    const shown = element("sizes").querySelector(".size[aria-pressed=true]");
    if (shown !== revealed) shown?.scrollIntoView({ block: "nearest", inline: "nearest" });
    revealed = shown;
  });
}
