// One control for each type of single value.

import { asHex } from "../colours.js";
import { upload } from "../files/add.js";
import { html, live, nothing } from "../lit.js";
import { notify } from "../notices.js";
import { Problem } from "../service/problem.js";
import { doc, state } from "../state.js";
import { chooseFiles } from "../widgets.js";
import { held } from "./held.js";
import { captionOf, choicesOf } from "./schema.js";

/** @typedef {(field: Field, branch: Json) => unknown} Control */
/** @typedef {{target: HTMLInputElement}} Input */

/** A wider range than this is too coarse for a slider. */
const MOST_SLID = 255;
const LEAST_MULTILINE = 1000;

/** @param {Field} field */
export const idOf = ({ path }) => `field-${path.join("-")}`;

/** @param {Field} field */
export const labelOf = ({ path }) => captionOf(path.join(" "));

/** What applies: the value, or else its default. @param {Field} field */
export const effective = ({ value, fallback, schema }) => value ?? fallback ?? schema.default;

/** @param {Json} branch */
export const isSlid = ({ minimum, maximum }) => maximum - minimum <= MOST_SLID;

/**
 * @type {(field: Field, read: (input: HTMLInputElement) => Json, live?: boolean) => (event: Input) => void}
 */
const setter =
  (field, read, live) =>
  ({ target }) => {
    const value = read(target);
    field.apply(() => value, live);
  };

/** @type {Control} */
function number(field, branch) {
  const { minimum, maximum, type } = branch;
  const step = type === "integer" || !(maximum - minimum <= 40) ? 1 : 0.01;
  /** @param {HTMLInputElement} input */
  const read = (input) => (input.value ? input.valueAsNumber : input.validity.badInput ? field.value : null);
  const box = html`<input id=${idOf(field)} aria-label=${labelOf(field)} type="number"
    step=${step === 1 ? "any" : step} placeholder=${effective(field) ?? "Auto"}
    .value=${held(field.value)} @change=${setter(field, read)}>`;
  if (!isSlid(branch) || /\d/.test(field.name)) return box;
  const shown = effective(field) ?? minimum;
  return html`
    <input type="range" .style=${`--share: ${(shown - minimum) / (maximum - minimum)}`}
      aria-label="${labelOf(field)} slider" min=${minimum} max=${maximum} step=${step}
      .value=${held(shown)}
      @input=${setter(field, read, true)} @change=${setter(field, read)}>
    ${box}`;
}

/** @type {(field: Field, options: [value: string, caption: string][]) => unknown} */
function select(field, options) {
  const chosen = effective(field);
  const canBeUnset = chosen == null || !(field.required || field.schema.default);
  const read = (/** @type {HTMLInputElement} */ { value }) =>
    !value || value === field.schema.default ? null : value;
  return html`
    <select id=${idOf(field)} aria-label=${labelOf(field)} @change=${setter(field, read)}>
      ${canBeUnset ? html`<option value="" .selected=${live(chosen == null)}>None</option>` : nothing}
      ${options.map(
        ([value, text]) => html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`,
      )}
    </select>`;
}

/** @type {Control} */
const choice = (field, branch) =>
  select(
    field,
    choicesOf(branch).map((value) => [value, captionOf(value)]),
  );

/** @type {Control} */
const layer = (field) =>
  select(
    field,
    [...doc().layers.keys()].filter((id) => id !== state.selection[0]).map((id) => [id, id]),
  );

/** @type {Control} */
function boolean(field) {
  const read = (/** @type {HTMLInputElement} */ { checked }) =>
    checked === field.schema.default ? null : checked;
  return html`<input id=${idOf(field)} aria-label=${labelOf(field)} type="checkbox"
    .checked=${live(Boolean(effective(field)))} @change=${setter(field, read)}>`;
}

/** @type {Control} */
function text(field, { maxLength = 0 }) {
  if (maxLength < LEAST_MULTILINE) {
    return html`<input id=${idOf(field)} aria-label=${labelOf(field)} spellcheck="false" autocomplete="off"
      placeholder=${effective(field) ?? "None"} .value=${held(field.value)}
      @change=${setter(field, ({ value }) => value || null)}>`;
  }
  // Typing that ends where it began sends no `change`, and its preview must still end.
  const read = (/** @type {HTMLInputElement} */ { value }) => value;
  return html`<textarea id=${idOf(field)} aria-label=${labelOf(field)} dir="auto" .value=${held(field.value)}
    @input=${setter(field, read, true)} @blur=${setter(field, read)}></textarea>`;
}

/** The browser's picker has no alpha, so the colour keeps the one that it has. @type {Control} */
function color(field, branch) {
  const css = effective(field) ?? "transparent";
  const hex = asHex(css);
  const read = (/** @type {HTMLInputElement} */ { value }) => value + hex.slice(7).replace(/ff|00/, "");
  return html`
    <span class="swatch" .style=${`--colour: ${hex}`}>
      <input type="color" aria-label="${labelOf(field)} picker" .value=${held(hex.slice(0, 7))}
        @input=${setter(field, read, true)} @change=${setter(field, read)}>
    </span>
    ${text(field, branch)}`;
}

/** @type {Control} */
function asset(field) {
  async function choose() {
    for (const file of await chooseFiles()) {
      try {
        const { id } = await upload(file);
        field.apply(() => id);
      } catch (error) {
        notify({ subject: file.name, text: Problem.caught(error).message, failed: true });
      }
    }
  }
  const action = field.value ? "Replace…" : "Choose a file…";
  return html`<button id=${idOf(field)} class="file" aria-label="${labelOf(field)}: ${action}" @click=${choose}>
    ${action}<code>${field.value?.slice(7, 15)}</code></button>`;
}

/** @param {Field} field */
export function json(field) {
  /** @param {Input} event */
  function change({ target }) {
    try {
      const value = JSON.parse(target.value);
      target.setCustomValidity("");
      field.apply(() => value);
    } catch {
      target.setCustomValidity("This is not JSON.");
      target.reportValidity();
    }
  }
  return html`<textarea id=${idOf(field)} class="json" aria-label=${labelOf(field)} spellcheck="false"
    .value=${held(JSON.stringify(effective(field)).replaceAll("],", "], "))} @change=${change}></textarea>`;
}

export const CONTROLS = { number, choice, layer, boolean, text, color, asset };
