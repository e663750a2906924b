// What a template can draw on: the variables of its `data`, the columns of its table, and a repeat's item.

import { html } from "../lit.js";
import { isObject } from "../scene/edits.js";
import { requestJson } from "../service/http.js";
import { state } from "../state.js";
import { ask } from "../widgets.js";
import { asked } from "./asked.js";
import { introduce, menu } from "./controls.js";
import { fieldView, partsOf } from "./fields.js";
import { problemsView } from "./mistakes.js";

/** @typedef {"text" | "number" | "date" | "boolean" | "list" | "file"} Type */
/** @typedef {{name: string, type: Type, sample: Json, isNew: boolean}} Variable `isNew` if the scene lacks it. */

/** These steer the formats. */
export const SETTINGS = { locale: "en-US", currency: "USD" };
/** In a menu, it asks for a name and a type. */
export const NEW = { name: "" };

/** @type {Record<string, [caption: string, sample: Json]>} */
const STARTS = {
  text: ["Text", "Some words"],
  number: ["Number", 3],
  date: ["Date", new Date().toISOString().slice(0, 10)],
  boolean: ["Yes or no", true],
  list: ["List", ["One", "Two"]],
};

const columnsIn = asked(async (/** @type {File} */ table) => {
  const file = new FormData();
  file.append("file", table);
  return (await requestJson("POST", "/v1/columns", { file })).data;
}, new WeakMap());

/** As the service matches a column to a variable. @param {string} name */
const folded = (name) => name.toLowerCase().replaceAll("-", "_");

/** The samples of the columns that have no variable yet. @type {(session: Session) => Fields} */
export function spareColumns(session) {
  const [table, taken] = [state.tables.get(session), Object.keys(session.doc.scene.data ?? {}).map(folded)];
  const columns = Object.entries((table?.file && columnsIn(table.file)) ?? {});
  return Object.fromEntries(columns.filter(([name]) => !taken.includes(folded(name))));
}

/** @type {(sample: Json) => Type} */
function typeOf(sample) {
  if (Array.isArray(sample)) return "list";
  if (typeof sample === "number") return "number";
  if (typeof sample === "boolean") return "boolean";
  return /^sha256:/.test(sample) ? "file" : /^\d{4}-\d\d-\d\d/.test(sample) ? "date" : "text";
}

/** An object's members go by dotted names. @type {(samples: Fields, isNew?: boolean, prefix?: string) => Variable[]} */
export const variablesIn = (samples, isNew = false, prefix = "") =>
  Object.entries(samples).flatMap(([key, sample]) =>
    isObject(sample)
      ? variablesIn(sample, isNew, `${prefix}${key}.`)
      : [{ name: prefix + key, type: typeOf(sample), sample, isNew }],
  );

/** The samples that some layers see, from the outermost in: each repeat gives its first item. @type {(doc: Doc, ids: string[]) => Fields} */
export function samplesUnder({ scene, layers }, ids) {
  let samples = scene.data ?? {};
  for (const repeat of ids.flatMap((id) => layers.get(id)?.repeat ?? [])) {
    const items = variablesIn(samples).find(({ name }) => name === repeat)?.sample;
    samples = { ...samples, item: items?.[0] ?? 1, forloop: { index: 1, first: true, last: false } };
  }
  return samples;
}

/** @type {(session: Session, ids: string[]) => Variable[]} */
export const variablesUnder = (session, ids) => [
  ...variablesIn(samplesUnder(session.doc, ids)),
  ...variablesIn(spareColumns(session), true),
];

/**
 * Resolves to an object of one sample, or to null.
 * @type {(session: Session, types?: Type[]) => Promise<Fields | null>}
 */
export async function askForVariable(session, types) {
  const taken = Object.keys(session.doc.scene.data ?? {}).map(folded);
  const variableOf = (/** @type {Json} */ typed) => typed.trim().replace(/\s+/g, "_");
  /** @param {Input} event */
  function check({ target }) {
    const name = variableOf(target.value);
    const fault = /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(name)
      ? ""
      : "Start with a letter, and use letters and digits.";
    target.setCustomValidity(taken.includes(folded(name)) ? "Another variable has that name." : fault);
  }
  const offered = Object.entries(STARTS).filter(([type]) => types?.some((one) => one === type) ?? true);
  const content = html`
    <p>A table's column of the same name will fill it.</p>
    <div class="pair">
      <label>Name <input name="name" required maxlength="100" autocomplete="off" @input=${check}></label>
      <label>Type <select name="type">
        ${offered.map(([type, [caption]]) => html`<option value=${type}>${caption}</option>`)}
      </select></label>
    </div>`;
  const answer = await ask("New variable", content, { action: "Add" });
  return answer && { [variableOf(answer.get("name"))]: STARTS[String(answer.get("type"))][1] };
}

/** @type {(sample: Json) => Json} */
function schemaOf(sample) {
  if (isObject(sample)) {
    const properties = Object.fromEntries(Object.entries(sample).map(([name, one]) => [name, schemaOf(one)]));
    return { type: "object", properties, required: Object.keys(sample) };
  }
  const type = typeOf(sample);
  if (type === "list") return { type: "array", items: schemaOf(sample[0]), minItems: 1 };
  if (type === "number" || type === "boolean") return { type };
  return { type: "string", format: type === "file" ? "asset" : undefined };
}

/** The scene's `data`: a box for each sample. @param {Field} field */
export function variablesView(field) {
  const samples = field.value ?? {};
  const spare = Object.entries({ ...SETTINGS, ...spareColumns(field.session) }).filter(
    ([name]) => !Object.hasOwn(samples, name),
  );
  /** @type {import("./controls.js").Option[]} */
  const options = spare.map(([name, sample]) => [{ [name]: sample }, name]);
  /** @param {Fields} chosen */
  async function add(chosen) {
    const more = chosen === NEW ? await askForVariable(field.session) : chosen;
    if (more) field.apply((old) => ({ ...old, ...more }), { source: field });
  }
  const adder = { ...field, path: ["add a variable"] };
  return html`
    ${partsOf(field, schemaOf(samples)).map((part) =>
      fieldView(part, { caption: part.name, remove: () => introduce(part, null) }),
    )}
    <div class="field" data-field="data">
      ${menu(adder, [[null, "Add a variable…"], ...options, [NEW, "New variable…"]], null, add, "adder")}
    </div>
    ${problemsView(field)}`;
}
