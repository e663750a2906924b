// A form for any value that a JSON Schema describes: objects, lists, tuples and unions, down to the controls.

import { html, live, nothing } from "../lit.js";
import { assign } from "../scene/tree.js";
import { iconButton } from "../widgets.js";
import { CONTROLS, effective, idOf, isSlid, json, labelOf } from "./controls.js";
import { branchesOf, captionOf, fits, initial, isSparse, shapeOf } from "./schema.js";

/** @type {Record<string, string>} */
const TYPE_NAMES = { number: "Number", list: "List", choice: "Named", color: "Colour", asset: "File" };
/** A list of more points than this, or a grid of them, is edited as JSON. */
const MOST_POINTS = 8;

/**
 * @param {Field} field
 * @param {{caption?: string, remove?: () => void}} [options]
 * @returns {unknown}
 */
export function fieldView(field, { caption = captionOf(field.name), remove } = {}) {
  const branches = branchesOf(field.schema);
  const branch = branches.find((one) => fits(one, effective(field))) ?? branches[0];
  const shape = shapeOf(branch);
  const isCompound = shape === "object" || shape === "list" || shape === "tuple";
  const isAbsent = (isCompound || shape === "asset") && effective(field) == null && !field.required;
  const isOptional = (isCompound || shape === "asset") && !field.required && field.schema.default == null;
  const isNarrow = ["number", "choice", "boolean", "layer"].includes(shape) && !isSlid(branch) && !remove;
  remove ??= isOptional && !isAbsent ? () => field.apply(() => null) : undefined;

  if (isAbsent) {
    const add = () => field.apply(() => initial(branch, field.presets[field.name]));
    return html`
      <div class="field absent" title=${field.schema.description ?? nothing}>
        <div class="caption">
          <span>${caption}</span>${iconButton("plus", `Add ${field.path.join(" ")}`, add)}
        </div>
      </div>`;
  }
  const control = isCompound ? COMPOUNDS[shape](field, branch) : CONTROLS[shape](field, branch);
  return html`
    <div class="field ${shape} ${isNarrow ? "narrow" : ""}">
      <div class="caption">
        <label for=${idOf(field)} title=${field.schema.description ?? nothing}>${caption}</label>
        ${branches.length > 1 ? typeSwitch(field, branches, branch) : nothing}
        ${remove ? iconButton("minus", `Remove ${field.path.join(" ")}`, remove) : nothing}
      </div>
      <div class="control">${control}</div>
    </div>`;
}

/** @param {Json} branch */
function nameOf(branch) {
  if (branch.prefixItems) return `${branch.prefixItems.length} values`;
  return TYPE_NAMES[shapeOf(branch)] ?? branch.title?.replace(/(?<=.)(?=[A-Z])/g, " ") ?? "One";
}

/** @type {(field: Field, branches: Json[], current: Json) => unknown} */
function typeSwitch(field, branches, current) {
  /** @param {{target: HTMLSelectElement}} event */
  const change = ({ target: { selectedIndex } }) =>
    field.apply(() => initial(branches[selectedIndex], field.presets[field.name], effective(field)));
  return html`
    <select class="type" aria-label="${labelOf(field)} given as" @change=${change}>
      ${branches.map((one) => html`<option .selected=${live(one === current)}>${nameOf(one)}</option>`)}
    </select>`;
}

/**
 * A field of an object, or an item of a list.
 * @param {Field} parent
 * @param {string | number} key
 * @param {Json} schema
 * @param {boolean} required
 * @returns {Field}
 */
function partOf(parent, key, schema, required) {
  const name = typeof key === "number" ? String(key + 1) : key;
  /** @type {Field["apply"]} */
  const apply = (change, live) =>
    parent.apply((old) => {
      const whole = structuredClone(old ?? effective(parent) ?? {});
      const value = change(whole[key]);
      // What must be given waits, undefined, until it is.
      if (required) whole[key] = value ?? undefined;
      else assign(whole, { [key]: value });
      return whole;
    }, live);
  const value = effective(parent)?.[key];
  return { name, path: [...parent.path, name], schema, value, required, presets: parent.presets, apply };
}

/**
 * Offers the fields that a sparse object lacks.
 * @type {(field: Field, branch: Json, lacking: string[], add: (fields: Fields) => void) => unknown}
 */
function adder(field, branch, lacking, add) {
  /** @param {{target: HTMLSelectElement}} event */
  function change({ target }) {
    const name = target.value;
    target.value = "";
    add({ [name]: initial(branchesOf(branch.properties[name])[0], field.presets[name]) });
  }
  return html`
    <select class="adder" aria-label="Add to ${field.path.join(" ")}" @change=${change}>
      <option value="">Add…</option>
      ${lacking.map((name) => html`<option value=${name}>${captionOf(name)}</option>`)}
    </select>`;
}

/** @type {Record<"object" | "tuple" | "list", import("./controls.js").Control>} */
const COMPOUNDS = {
  object(field, branch) {
    const parts = Object.entries(branch.properties).map(([name, schema]) =>
      partOf(field, name, schema, branch.required?.includes(name)),
    );
    if (!isSparse(branch)) return parts.map((part) => fieldView(part));
    const [given, lacking] = [
      parts.filter(({ value }) => value != null),
      parts.filter(({ value }) => value == null),
    ];
    return html`
      ${given.map((part) => fieldView(part, { remove: () => part.apply(() => null) }))}
      ${adder(
        field,
        branch,
        lacking.map(({ name }) => name),
        (more) => field.apply((old) => ({ ...old, ...more })),
      )}`;
  },

  tuple: (field, branch) =>
    branch.prefixItems.map((/** @type {Json} */ schema, /** @type {number} */ index) => {
      const [part, [item]] = [partOf(field, index, schema, true), branchesOf(schema)];
      return html`<div class="part">${{ ...CONTROLS, ...COMPOUNDS }[shapeOf(item)](part, item)}</div>`;
    }),

  list(field, { items, minItems = 0, maxItems = Infinity }) {
    const [values, [item]] = [/** @type {Json[]} */ (effective(field) ?? []), branchesOf(items)];
    if (shapeOf(item) === "list" || (shapeOf(item) === "tuple" && values.length > MOST_POINTS))
      return json(field);
    const append = (/** @type {Json} */ value) => field.apply((old) => [...(old ?? []), value]);
    const rows = values.map((value, index) => {
      const part = partOf(field, index, items, true);
      const remove =
        values.length > minItems ? () => field.apply((old) => old.toSpliced(index, 1)) : undefined;
      const step = isSparse(item) && Object.keys(value).find((name) => value[name] != null);
      return fieldView(step ? partOf(part, step, item.properties[step], true) : part, { remove });
    });
    if (values.length >= maxItems) return rows;
    const more = isSparse(item)
      ? adder(field, item, Object.keys(item.properties), append)
      : html`<button class="adder" aria-label="Add to ${field.path.join(" ")}"
          @click=${() => append(values.at(-1) ?? initial(item, field.presets[field.name]))}>Add</button>`;
    return html`${rows}${more}`;
  },
};
