// A form for any value that a JSON Schema describes: objects, lists, tuples and unions, down to the controls.

import { html, nothing } from "../lit.js";
import { tidy } from "../scene/geometry.js";
import { assign } from "../scene/tree.js";
import { iconButton } from "../widgets.js";
import { CONTROLS, effective, introduce, isSlid, json, menu } from "./controls.js";
import { problemsView } from "./mistakes.js";
import { branchesOf, fits, initial, isSparse, shapeOf } from "./schema.js";
import { captionOf, formOf, idOf, itemsOf, labelOf } from "./words.js";

/** A list of more points than this, or a grid of them, is edited as JSON. */
const MOST_POINTS = 8;

/**
 * @param {Field} field
 * @param {{caption?: string, remove?: () => void}} [options]
 * @returns {unknown}
 */
export function fieldView(field, { caption = captionOf(field.name), remove } = {}) {
  // Spans are styled on the canvas, and their words are edited as any text is.
  const branches = branchesOf(field.schema).slice(0, field.name === "text" ? 1 : undefined);
  const branch = branches.find((one) => fits(one, effective(field))) ?? branches[0];
  const shape = shapeOf(branch);
  const isCompound = shape === "object" || shape === "list" || shape === "tuple";
  const isAdded = isCompound || shape === "asset" || shape === "json";
  const isAbsent = isAdded && effective(field) == null && !field.required;
  if (shape === "boolean" && !remove) {
    const types =
      branches.length > 1 ? html`<div class="caption">${typeSwitch(field, branches, branch)}</div>` : null;
    return html`
      <div class="field check ${types ? "" : "narrow"}" data-field=${field.name}>
        <label title=${field.schema.description ?? nothing}>${CONTROLS.boolean(field, branch)}${caption}</label>
        ${types}
      </div>
      ${problemsView(field)}`;
  }
  const isOptional = isAdded && !field.required && field.schema.default == null;
  const isNarrow = ["number", "choice", "layer"].includes(shape) && !isSlid(branch) && !remove;
  remove ??= isOptional && !isAbsent ? () => introduce(field, null) : undefined;

  if (isAbsent) {
    const add = async () => introduce(field, await start(field, field.name, branch));
    return html`
      <div class="field absent" data-field=${field.name} title=${field.schema.description ?? nothing}>
        <div class="caption">
          <span>${caption}</span>${iconButton("plus", `Add ${field.path.join(" ")}`, add)}
        </div>
      </div>
      ${problemsView(field)}`;
  }
  const control = isCompound ? COMPOUNDS[shape](field, branch) : CONTROLS[shape](field, branch);
  return html`
    <div class="field ${shape} ${isNarrow ? "narrow" : ""}" data-field=${field.name}>
      <div class="caption">
        <label for=${idOf(field)} title=${field.schema.description ?? nothing}>${caption}</label>
        ${branches.length > 1 ? typeSwitch(field, branches, branch) : nothing}
        ${remove ? iconButton("minus", `Remove ${field.path.join(" ")}`, remove) : nothing}
      </div>
      <div class="control">${control}</div>
    </div>
    ${problemsView(field, shape === "tuple")}`;
}

/**
 * A control of the form's own making, with the reasons for any mistake in it or in its parts.
 * @param {Field} field
 * @param {unknown} control
 * @param {unknown} [tool] It stands beside the caption. With null there is no caption.
 */
export const labelled = (field, control, tool = nothing) => html`
  <div class="field stacked" data-field=${field.name}>
    <div class="caption" ?hidden=${tool === null}><label for=${idOf(field)}>${labelOf(field)}</label>${tool}</div>
    <div class="control">${control}</div>
  </div>
  ${problemsView(field, true)}`;

/**
 * A first value for a field or one of its parts.
 *
 * @type {(field: Field, name: string, branch: Json, old?: Json) => Promise<Json>}
 */
async function start(field, name, branch, old) {
  const presets = field.presets[name];
  return initial(branch, typeof presets === "function" ? await presets() : presets, old);
}

/** @type {(field: Field, branches: Json[], current: Json) => unknown} */
function typeSwitch(field, branches, current) {
  /** @type {import("./controls.js").Option[]} */
  const options = branches.map((one, at) => [at + 1, formOf(field, shapeOf(one), one)]);
  const choose = async (/** @type {number} */ place) =>
    introduce(field, await start(field, field.name, branches[place - 1], effective(field)));
  const chooser = { ...field, path: [...field.path, "given as"] };
  return menu(chooser, options, branches.indexOf(current) + 1, choose, "type");
}

/**
 * A field of an object, or an item of a list.
 * @param {Field} parent
 * @param {string | number} key
 * @param {Json} schema
 * @param {boolean} required
 * @param {string} [name]
 * @returns {Field}
 */
function partOf(parent, key, schema, required, name = typeof key === "number" ? String(key + 1) : key) {
  /** @type {Field["apply"]} */
  const apply = (change, how) =>
    parent.apply((old) => {
      const whole = structuredClone(old ?? effective(parent) ?? {});
      assign(whole, { [key]: change(whole[key]) });
      return whole;
    }, how);
  const value = effective(parent)?.[key];
  return {
    ...parent,
    name,
    path: [...parent.path, name],
    schema,
    value,
    required,
    fallback: undefined,
    apply,
  };
}

/** The fields of an object. @type {(field: Field, branch: Json) => Field[]} */
export const partsOf = (field, { properties, required = [] }) =>
  Object.entries(properties).map(([name, schema]) => partOf(field, name, schema, required.includes(name)));

/**
 * Offers the fields that a sparse object lacks.
 * @type {(field: Field, branch: Json, lacking: string[], add: (old: Json, fields: Fields) => Json) => unknown}
 */
function adder(field, branch, lacking, add) {
  /** @type {import("./controls.js").Option[]} */
  const options = lacking.map((name) => [name, captionOf(name)]);
  const choose = async (/** @type {string} */ name) =>
    introduce(field, { [name]: await start(field, name, branchesOf(branch.properties[name])[0]) }, add);
  const chooser = { ...field, path: [`add to ${field.path.join(" ")}`] };
  return menu(chooser, [[null, "Add…"], ...options], null, choose, "adder");
}

/** @type {Record<"object" | "tuple" | "list", import("./controls.js").Control>} */
const COMPOUNDS = {
  object(field, branch) {
    const parts = partsOf(field, branch);
    if (!isSparse(branch)) return parts.map((part) => fieldView(part));
    const [given, lacking] = [
      parts.filter(({ value }) => value != null),
      parts.filter(({ value }) => value == null),
    ];
    return html`
      ${given.map((part) => fieldView(part, { remove: () => introduce(part, null) }))}
      ${adder(
        field,
        branch,
        lacking.map(({ name }) => name),
        (old, more) => ({ ...old, ...more }),
      )}`;
  },

  tuple: (field, branch) =>
    branch.prefixItems.map((/** @type {Json} */ schema, /** @type {number} */ index) => {
      const [caption, [item]] = [itemsOf(field, branch.prefixItems.length)[index], branchesOf(schema)];
      const part = { ...partOf(field, index, schema, true, caption.toLowerCase()), isPart: true };
      return html`<div class="part">
        <small>${caption}</small><div>${{ ...CONTROLS, ...COMPOUNDS }[shapeOf(item)](part, item)}</div>
      </div>`;
    }),

  list(field, { items, minItems = 0, maxItems = Infinity }) {
    const [values, [item]] = [/** @type {Json[]} */ (effective(field) ?? []), branchesOf(items)];
    if (shapeOf(item) === "list" || (shapeOf(item) === "tuple" && values.length > MOST_POINTS))
      return json(field);
    /** @type {(old: Json, value: Json) => Json} */
    const append = (old, value) => [...(old ?? []), value];
    const last = values.at(-1);
    const another = async () => (last && !/^sha256:/.test(last) ? last : start(field, field.name, item));
    const rows = values.map((value, index) => {
      const part = partOf(field, index, items, true);
      // A stop that is given a position starts where it is.
      if (field.name === "stops")
        part.presets = { [part.name]: [[tidy(index / (values.length - 1)), value]] };
      const remove =
        values.length > minItems ? () => introduce(field, null, (old) => old.toSpliced(index, 1)) : undefined;
      const step = isSparse(item) && Object.keys(value).find((name) => value[name] != null);
      return fieldView(step ? partOf(part, step, item.properties[step], true) : part, { remove });
    });
    if (values.length >= maxItems) return rows;
    const more = isSparse(item)
      ? adder(field, item, Object.keys(item.properties), append)
      : html`<button class="adder" aria-label="Add to ${field.path.join(" ")}"
          @click=${async () => introduce(field, await another(), append)}>Add</button>`;
    return html`${rows}${more}`;
  },
};
