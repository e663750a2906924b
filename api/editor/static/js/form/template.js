// The menus for `bind`, `when` and `repeat`. A column that they come to name becomes a variable in the same edit.

import { html, nothing } from "../lit.js";
import { flows, looseSides } from "../scene/flow.js";
import { assign, holderOf } from "../scene/tree.js";
import { state } from "../state.js";
import { iconButton } from "../widgets.js";
import { fieldOf } from "./binding.js";
import { box, CONTROLS, menu } from "./controls.js";
import { labelled } from "./fields.js";
import {
  compares,
  formatsOf,
  literal,
  namesIn,
  readCondition,
  readOutput,
  TESTS,
  writeCondition,
  writeOutput,
} from "./liquid.js";
import { readNumber } from "./numbers.js";
import { branchesOf, schemas, shapeOf } from "./schema.js";
import { askForVariable, NEW, SETTINGS, spareColumns, variablesIn, variablesUnder } from "./variables.js";
import { captionOf } from "./words.js";

/** @typedef {import("./variables.js").Variable} Variable */
/** @typedef {import("./variables.js").Type} Type */
/** @typedef {import("./controls.js").Option} Option */

const UNBINDABLE = ["id", "visible", "when", "repeat", "font_name"];

/** One Liquid source of a layer or the scene, with the variables that it can name. */
class Source {
  /** Samples that the next edit adds to the scene's. @type {Fields} */
  #declared = {};

  /**
   * @param {Session} session
   * @param {Owner} owner
   * @param {"bind" | "when" | "repeat"} name
   * @param {string} caption
   * @param {string} [path] Of a binding.
   */
  constructor(session, owner, name, caption, path) {
    const around = owner === null ? [] : (session.doc.placed.get(owner)?.groups ?? []);
    this.variables = variablesUnder(
      session,
      owner === null || name === "repeat" ? around : [...around, owner],
    );
    const whole = fieldOf(session, owner, name, (target, scene) => {
      const source = path ? target.bind?.[path] : target[name];
      if (source == null) return;
      // The rows' images have all proportions, so each is shown whole in the box that the layer has now.
      if (path === "image" && !this.field.value)
        assign(target, {
          fit: target.fit ?? "contain",
          ...looseSides(session.doc, /** @type {Layer} */ (target)),
        });
      const used = [...namesIn(source, !path), ...Object.keys(SETTINGS)];
      const columns = Object.entries(spareColumns(session)).filter(([column]) => used.includes(column));
      scene.data = { ...scene.data, ...Object.fromEntries(columns), ...this.#declared };
    });
    /** @type {Field["apply"]} */
    const applyToPath = (change, how) =>
      whole.apply((old) => {
        const bind = { ...old };
        assign(bind, { [String(path)]: change(bind[String(path)]) });
        return Object.keys(bind).length ? bind : null;
      }, how);
    /** @type {Field} */
    this.field = {
      ...whole,
      path: [caption],
      ...(path && { value: whole.value?.[path], apply: applyToPath }),
    };
  }

  /** @param {string} name */
  part = (name) => ({ ...this.field, path: [...this.field.path, name] });

  /** @param {string} [name] */
  variable = (name) => this.variables.find((one) => one.name === name);

  /** @type {(source: string | null, samples?: Fields) => void} */
  write(source, samples = {}) {
    this.#declared = samples;
    this.field.apply(() => source, { source: this.field });
    this.#declared = {};
  }

  /**
   * The menu of variables.
   * @param {string} none The caption for no source at all.
   * @param {string | undefined} chosen Undefined also for a source that menus cannot show.
   * @param {(variable: Variable) => [source: string, sample?: Json]} use The sample is for one that needs another.
   * @param {{types?: Type[], suits?: (variable: Variable) => boolean}} [limits]
   */
  menu(none, chosen, use, { types, suits = ({ type }) => types?.includes(type) ?? true } = {}) {
    const { value, session } = this.field;
    const offered = this.variables.filter((one) => suits(one) || one.name === chosen);
    /** @type {Option[]} */
    const options = [[null, none], ...offered.map(({ name }) => /** @type {Option} */ ([name, name]))];
    if (value && !this.variable(chosen)) options.push([value, "As written below"]);
    /** @param {Json} name */
    const choose = async (name) => {
      if (name === null) return this.write(null);
      const made = name === NEW ? await askForVariable(session, types) : {};
      const variable = made && (variablesIn(made, true)[0] ?? this.variable(name));
      if (!variable) return;
      const [source, sample] = use(variable);
      this.write(source, sample === undefined ? made : { [variable.name]: sample });
    };
    const shown = this.variable(chosen) ? chosen : value || null;
    return menu(this.field, [...options, [NEW, "New variable…"]], shown, choose);
  }
}

/**
 * An empty cell fails its row, where it is an image or has a format such as money.
 * @type {(session: Session, id: string, name: string) => unknown}
 */
function gapsView(session, id, name) {
  const { layers, placed } = session.doc;
  const isGuarded = [id, ...(placed.get(id)?.groups ?? [])].some((one) => layers.get(one)?.when);
  if (isGuarded || !state.tables.get(session)?.rows.some(({ data }) => data?.[name] === null)) return nothing;
  const hide = () => new Source(session, id, "when", "Show only if").write(name);
  return html`<button class="adder" @click=${hide}>Hide it where the cell is empty</button>`;
}

/**
 * Where a field's value comes from, and for a text its format and the words around it.
 * @type {(session: Session, owner: Owner, path: string, isContent?: boolean) => unknown}
 */
export function bindingView(session, owner, path, isContent) {
  const caption = `${captionOf(path.replaceAll(".", " "))} from`;
  const source = new Source(session, owner, "bind", caption, path);
  const { field, variables } = source;
  const [output, own] = [readOutput(field.value ?? ""), session.doc.layers.get(owner ?? "")?.[path]];
  const [isText, isFile] = [path === "text", path !== "text" && /^sha256:/.test(own)];
  const written = { before: "", name: "", format: "", after: "", ...output };

  /** @type {Parameters<Source["menu"]>[2]} */
  function use(variable) {
    const formats = isText ? Object.keys(formatsOf(variable, variables)) : [""];
    const format = output && formats.includes(output.format) ? output.format : formats[0];
    // The file in a column's cell is not on the service, so the layer's own is the sample.
    const needsFile = isFile && variable.type !== "file" && !/^item$|\./.test(variable.name);
    const words = isFile ? { before: "", after: "" } : written;
    return [writeOutput({ ...words, name: variable.name, format }), needsFile ? own : undefined];
  }
  const variable = source.variable(output?.name);
  const formatMenu = (/** @type {Variable} */ of) =>
    menu(
      source.part("format"),
      Object.entries({ [written.format]: "Other", ...formatsOf(of, variables) }),
      written.format,
      (format) => source.write(writeOutput({ ...written, format })),
    );
  /** @type {Type[]} */
  const types = isFile ? ["text", "file"] : ["text", "number", "date", "boolean", "list"];
  const suits = (/** @type {Variable} */ { name, type }) =>
    types.includes(type) && !(isFile && name in SETTINGS);
  const isWorded = field.value && !(isFile && variable && field.value === writeOutput(written));
  const control = html`
    <div class="choices">
      ${source.menu(isContent ? "No column" : "Choose…", output?.name, use, { types, suits })}
      ${isText && variable ? formatMenu(variable) : nothing}
    </div>
    ${isWorded ? CONTROLS.text(source.part("wording"), { maxLength: /\n/.test(field.value) ? Infinity : 0 }) : nothing}
    ${isContent && owner !== null && output ? gapsView(session, owner, output.name) : nothing}`;
  const remove = isContent ? nothing : iconButton("minus", `Stop filling ${path}`, () => source.write(null));
  return labelled(field, control, remove);
}

/** @type {(session: Session, owner: Owner, except: string | null, fields: string[]) => unknown} */
export function bindingsView(session, owner, except, fields) {
  const bound = Object.keys(fieldOf(session, owner, "bind").value ?? {});
  const { properties } = schemas[owner === null ? "Scene" : "Layer"];
  const isSingle = (/** @type {string} */ name) =>
    ["number", "text", "color", "choice", "boolean"].includes(shapeOf(branchesOf(properties[name])[0]));
  /** @type {Option[]} */
  const options = fields
    .filter((name) => ![...UNBINDABLE, ...bound, except].includes(name) && isSingle(name))
    .map((name) => [name, captionOf(name)]);
  const adder = { ...fieldOf(session, owner, "bind"), path: ["fill a field"] };
  // An empty template leaves the field as it is.
  const add = (/** @type {string} */ path) =>
    new Source(session, owner, "bind", adder.path[0], path).write("");
  return html`
    ${bound.map((path) => (path === except ? nothing : bindingView(session, owner, path)))}
    ${labelled(adder, menu(adder, [[null, "Fill a field from a column…"], ...options], null, add, "adder"), null)}`;
}

/** @type {(session: Session, id: string) => unknown} */
export function conditionView(session, id) {
  const source = new Source(session, id, "when", "Show only if");
  const { field, variables } = source;
  const condition = readCondition(field.value ?? "");
  const variable = source.variable(condition?.name);

  /** @type {(condition: import("./liquid.js").Condition, variable: Variable) => unknown} */
  function testView({ name, test, other }, { type, sample }) {
    const first = literal([sample].flat()[0] ?? "");
    const write = (/** @type {Fields} */ part) =>
      source.write(writeCondition({ name, test, other: other || first, ...part }));
    const tests = menu(source.part("test"), Object.entries(TESTS), test, (test) => write({ test }));
    if (!compares(test)) return tests;
    /** @type {Option[]} */
    const others = variables
      .filter((one) => one.name !== name && one.type === type)
      .map((one) => [one.name, one.name]);
    const isValue = !source.variable(other);
    /** @param {string} text */
    const parse = (text) => {
      const value = type === "number" ? readNumber(text, {}) : type === "boolean" ? text === "true" : text;
      return writeCondition({ name, test, other: literal(value) });
    };
    const typed = { ...source.part("value"), value: other.replace(/^["'](.*)["']$/, "$1"), required: true };
    return html`${tests}
      ${menu(source.part("compared with"), [[isValue ? other : first, "the value"], ...others], other, (other) => write({ other }))}
      ${isValue ? box(typed, parse, { placeholder: "" }) : nothing}`;
  }
  const control = html`
    <div class="choices">
      ${source.menu("Always shown", condition?.name, ({ name }) => [name])}
      ${condition && variable ? testView(condition, variable) : nothing}
    </div>
    ${field.value && !variable ? CONTROLS.text(source.part("wording"), {}) : nothing}`;
  return labelled(field, control);
}

/** @type {(session: Session, id: string, lineUp: () => unknown) => unknown} */
export function repeatView(session, id, lineUp) {
  const source = new Source(session, id, "repeat", "Repeat for each of");
  const { field } = source;
  // A column shows that it holds lists only if some cell has several items.
  const control = source.menu(
    "No repeat",
    field.value ?? undefined,
    ({ name, type, sample }) => [name, type === "text" ? [sample] : undefined],
    {
      types: ["list", "number"],
      suits: ({ name, type, isNew }) =>
        name !== "forloop.index" && (type === "list" || type === "number" || (isNew && type === "text")),
    },
  );
  const layer = /** @type {Layer} */ (session.doc.layers.get(id));
  const isPiled = field.value && !flows(layer, holderOf(session.doc, id));
  const advice = html`<button class="adder" @click=${lineUp}>Line the copies up</button>`;
  return labelled(field, html`${control}${isPiled ? advice : nothing}`);
}
