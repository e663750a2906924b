// One control for each type of single value.

import { asHex } from "../colours.js";
import { upload } from "../files/upload.js";
import { html, live, nothing } from "../lit.js";
import { same } from "../scene/edits.js";
import { tidy } from "../scene/geometry.js";
import { plainOf, reworded } from "../scene/spans.js";
import { Problem } from "../service/problem.js";
import { chooseFiles, element } from "../widgets.js";
import { held, hold } from "./held.js";
import { mark, mistakeOf, unmark } from "./mistakes.js";
import { isAllowed, readNumber } from "./numbers.js";
import { choicesOf, FILE, otherLayers } from "./schema.js";
import { captionOf, idOf, labelOf } from "./words.js";

/** @typedef {(field: Field, branch: Json) => unknown} Control */

/** @typedef {[value: Json, caption: string]} Option */

/** A wider range than this is too coarse for a slider. */
const MOST_SLID = 255;
const LEAST_MULTILINE = 1000;

/** What applies: the value, or else its default. @param {Field} field */
export const effective = ({ value, fallback, schema }) => value ?? fallback ?? schema.default;

/** @param {Json} branch */
export const isSlid = ({ minimum, maximum }) => maximum - minimum <= MOST_SLID && Number.isInteger(minimum);

/**
 * Handles a control's event. What `read` refuses stays in the box.
 * @param {Field} field
 * @param {(input: HTMLInputElement) => Json} read
 * @param {Applying["manner"]} [manner]
 * @returns {(event: Input) => void}
 */
const setter =
  (field, read, manner) =>
  ({ target }) => {
    const text = /^(text|textarea)$/.test(target.type) ? target.value : undefined;
    try {
      const value = read(target);
      field.apply(() => value, { source: field, text, manner });
    } catch (error) {
      mark(field, Problem.caught(error).message, text);
    }
  };

/**
 * Makes a change that brings in a new value, first asking for the file that the value needs.
 * @param {Field} field
 * @param {Json} value
 * @param {(old: Json, value: Json) => Json} [change]
 */
export async function introduce(field, value, change = (_, value) => value) {
  const [written, wanted] = [JSON.stringify(value ?? null), JSON.stringify(FILE)];
  if (!written.includes(wanted)) return field.apply((old) => change(old, value), { source: field });
  for (const file of await chooseFiles()) {
    try {
      const asset = await field.session.expecting(upload(file));
      field.apply((old) => change(old, JSON.parse(written.replaceAll(wanted, `"${asset.id}"`))), {
        source: field,
        asset,
      });
    } catch (error) {
      mark(field, `${file.name}: ${Problem.caught(error).message}`);
    }
  }
}

/**
 * A box for one line. Enter or leaving it enters the value, and Escape puts back the stored one.
 * @param {Field} field
 * @param {(text: string) => Json} parse
 * @param {{placeholder: string, inputmode?: string, step?: (by: number, text: string) => Json}} options
 */
export function box(field, parse, { placeholder, inputmode, step }) {
  const mistake = mistakeOf(field);
  const enter = setter(field, ({ value }) => {
    if (value.trim()) return parse(value);
    if (field.required) throw new Problem("This cannot be empty.");
    return null;
  });
  /** @param {KeyboardEvent & Input} event */
  function keydown(event) {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Escape") {
      event.target.value = field.value ?? "";
      unmark(field);
      element("stage").focus({ preventScroll: true });
    } else if (way && step) {
      event.preventDefault();
      hold(null);
      setter(field, ({ value }) => step(way * (event.shiftKey ? 10 : 1), value), "typing")(event);
    }
  }
  return html`<input id=${idOf(field)} aria-label=${labelOf(field)} spellcheck="false" autocomplete="off"
    aria-invalid=${mistake ? "true" : nothing} aria-describedby=${mistake ? `${idOf(field)}/problem` : nothing}
    inputmode=${inputmode ?? nothing} placeholder=${placeholder} .value=${held(mistake?.text ?? field.value)}
    @change=${enter} @keydown=${keydown} @blur=${() => field.session.endRun()}>`;
}

/** @type {Control} */
function number(field, branch) {
  const { minimum, maximum, type, takesPercent } = branch;
  const isFactor = field.schema.default > 0 && field.schema.default < 2;
  const unit = type === "integer" ? 1 : maximum - minimum <= 40 ? 0.01 : isFactor ? 0.1 : 1;
  const parse = (/** @type {string} */ text) => readNumber(text, branch, takesPercent);
  /** @type {(by: number, text: string) => Json} */
  function step(by, text) {
    const from = text.trim() ? parse(text) : (effective(field) ?? 0);
    const to = tidy(Number.parseFloat(from) + by * unit, 4);
    return typeof from === "string" ? from.replace(/[-\d.]+/, String(to)) : isAllowed(branch, to) ? to : from;
  }
  // A phone's keypad for numbers has no minus sign and no percent sign.
  const inputmode = (minimum ?? branch.exclusiveMinimum) >= 0 && !takesPercent ? "decimal" : undefined;
  const typed = box(field, parse, { placeholder: effective(field) ?? "Auto", inputmode, step });
  if (!isSlid(branch) || field.isPart) return typed;
  return html`${slider(field, [minimum, maximum, unit])}${typed}`;
}

/** @type {(field: Field, range: [least: number, most: number, step: number], label?: string) => unknown} */
export function slider(field, [least, most, step], label = `${labelOf(field)} slider`) {
  const shown = effective(field) ?? least;
  const read = (/** @type {HTMLInputElement} */ input) => input.valueAsNumber;
  // A slide that ends where it began sends no `change`, and its preview must still end.
  /** @param {Input} event */
  const release = (event) => field.isSliding && setter(field, read)(event);
  return html`
    <input type="range" .style=${`--share: ${(shown - least) / (most - least)}`}
      aria-label=${label} min=${least} max=${most} step=${step} .value=${held(shown)}
      @input=${setter(field, read, "sliding")} @change=${setter(field, read)}
      @pointerup=${release} @blur=${release}>`;
}

/** @type {(field: Field, options: Option[], chosen: Json, choose: (value: Json) => unknown, kind?: string) => unknown} */
export function menu(field, options, chosen, choose, kind) {
  const at = options.findIndex(([value]) => same(value, chosen ?? null));
  /** @param {{target: HTMLSelectElement}} event */
  function change({ target }) {
    const [value] = options[target.selectedIndex];
    // It shows what is stored, also if a file or a name is then asked for and not given.
    target.selectedIndex = at;
    choose(value);
  }
  return html`
    <select id=${idOf(field)} class=${kind ?? nothing} aria-label=${labelOf(field)} @change=${change}>
      ${options.map(
        ([value, text], index) =>
          html`<option value=${typeof value === "string" ? value : value ? text : ""} .selected=${live(index === at)}>${text}</option>`,
      )}
    </select>`;
}

/** @type {(field: Field, options: Option[]) => unknown} */
function select(field, options) {
  const chosen = effective(field);
  const canBeUnset = chosen == null || !(field.required || field.schema.default);
  const choose = (/** @type {Json} */ value) =>
    introduce(field, value === field.schema.default ? null : value);
  return menu(field, canBeUnset ? [[null, "None"], ...options] : options, chosen, choose);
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
    otherLayers().map((id) => [id, id]),
  );

/** @type {Control} */
function boolean(field) {
  const read = (/** @type {HTMLInputElement} */ { checked }) =>
    !field.required && checked === (field.schema.default ?? false) ? null : checked;
  return html`<input id=${idOf(field)} aria-label=${labelOf(field)} type="checkbox"
    .checked=${live(Boolean(effective(field)))} @change=${setter(field, read)}>`;
}

/** @type {Control} */
function text(field, { maxLength = 0 }) {
  if (maxLength < LEAST_MULTILINE)
    return box(field, (value) => value, { placeholder: effective(field) ?? "None" });
  const mistake = mistakeOf(field);
  /** @param {HTMLInputElement} input */
  const read = ({ value, selectionEnd }) => reworded(field.value ?? "", value, selectionEnd ?? 0);
  return html`<textarea id=${idOf(field)} aria-label=${labelOf(field)} dir="auto"
    aria-invalid=${mistake ? "true" : nothing} .value=${held(mistake?.text ?? plainOf(field.value ?? ""))}
    @input=${setter(field, read, "typing")} @blur=${() => field.session.endRun()}></textarea>`;
}

/** The browser's picker has no alpha, so the colour keeps the one that it has. @type {Control} */
function color(field, branch) {
  const css = effective(field) ?? "transparent";
  const hex = asHex(css);
  const read = (/** @type {HTMLInputElement} */ { value }) => value + hex.slice(7).replace(/ff|00/, "");
  return html`
    <span class="swatch" .style=${`--colour: ${hex}`}>
      <input type="color" aria-label="${labelOf(field)} picker" .value=${held(hex.slice(0, 7))}
        @input=${setter(field, read, "typing")} @change=${() => field.session.endRun()}>
    </span>
    ${text(field, branch)}`;
}

/** @type {Control} */
function asset(field) {
  const action = field.value ? "Replace…" : "Choose a file…";
  return html`<button id=${idOf(field)} class="file" aria-label="${labelOf(field)}: ${action}"
    @click=${() => introduce(field, FILE)}>
    ${action}<code>${field.value?.slice(7, 15)}</code></button>`;
}

/** @param {Field} field */
export function json(field) {
  /** @param {HTMLInputElement} input */
  function read({ value }) {
    try {
      return JSON.parse(value);
    } catch {
      throw new Problem("This is not JSON.");
    }
  }
  const text = mistakeOf(field)?.text ?? JSON.stringify(effective(field)).replaceAll("],", "], ");
  return html`<textarea id=${idOf(field)} class="json" aria-label=${labelOf(field)} spellcheck="false"
    aria-invalid=${mistakeOf(field) ? "true" : nothing} .value=${held(text)}
    @change=${setter(field, read)}></textarea>`;
}

export const CONTROLS = { number, choice, layer, boolean, text, color, asset, json };
