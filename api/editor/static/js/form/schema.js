// Reads the JSON Schema that the service publishes.

import { persist, requestJson } from "../service/http.js";
import { doc, state } from "../state.js";

/** @type {Record<string, Json>} */
export const schemas = {};

export async function loadSchemas() {
  Object.assign(schemas, (await persist(() => requestJson("GET", "/schema.json"))).$defs);
  // A warp is one thing or the other, which its schema does not say.
  const { cylinder, ...grid } = schemas.Warp.properties;
  schemas.Warp = {
    anyOf: [
      { title: "Cylinder", type: "object", properties: { cylinder }, required: ["cylinder"] },
      { title: "Grid", type: "object", properties: grid, required: ["points"] },
    ],
  };
}

/** The types that a value can take, null apart. @type {(schema: Json) => Json[]} */
export function branchesOf(schema) {
  if (schema.$ref) return branchesOf(schemas[schema.$ref.split("/").pop()]);
  if (schema.anyOf) {
    /** @type {Json[]} */
    const branches = schema.anyOf.flatMap(branchesOf);
    // A percentage, or a share of the canvas, is typed into the number's box.
    const has = (/** @type {string} */ unit) => branches.some(({ pattern }) => pattern?.includes(unit));
    const units = { takesPercent: has("%"), takesShare: has("v(") };
    return branches
      .filter(({ pattern }) => !/%|v\(/.test(pattern))
      .map((branch) => (units.takesShare && branch.type === "number" ? { ...branch, ...units } : branch));
  }
  return schema.type === "null" ? [] : [schema];
}

/**
 * What applies at a dotted path where a layer or a scene gives nothing.
 *
 * @type {(owner: Fields, path: string) => Json}
 */
export function defaultOf(owner, path) {
  let schema = schemas[owner.id ? "Layer" : "Scene"];
  for (const step of path.split("."))
    schema = branchesOf(schema).find(({ properties }) => properties?.[step])?.properties[step] ?? {};
  return schema.default;
}

/** Which control a branch gets. @param {Json} branch */
export function shapeOf(branch) {
  if (branch.enum || "const" in branch) return "choice";
  if (branch.type === "object" && !branch.properties) return "json";
  if (branch.type === "array") return branch.prefixItems ? "tuple" : "list";
  if (branch.type === "object" || branch.type === "boolean")
    return /** @type {"object" | "boolean"} */ (branch.type);
  if (branch.type !== "string") return "number";
  if (branch.format === "color" || branch.format === "asset")
    return /** @type {"color" | "asset"} */ (branch.format);
  return branch.pattern === branchesOf(schemas.Layer.properties.id)[0].pattern ? "layer" : "text";
}

/** @type {(branch: Json) => Json[]} */
export const choicesOf = (branch) => branch.enum ?? [branch.const];

/** @type {(branch: Json, value: Json) => boolean} */
export function fits(branch, value) {
  if (value == null) return false;
  if (shapeOf(branch) === "choice") return choicesOf(branch).includes(value);
  if (shapeOf(branch) === "asset") return String(value).startsWith("sha256:") || value === FILE;
  if (branch.required?.some((/** @type {string} */ name) => value[name] === undefined)) return false;
  if (branch.properties && Object.keys(value).some((name) => !(name in branch.properties))) return false;
  if (branch.takesShare && typeof value === "string") return true;
  if (branch.prefixItems && branch.prefixItems.length !== value.length) return false;
  return (Array.isArray(value) ? "array" : typeof value) === branch.type.replace("integer", "number");
}

/**
 * An object with no defaults, such as a colour step, shows only the fields that it has.
 * @param {Json} branch
 */
export const isSparse = (branch) =>
  shapeOf(branch) === "object" &&
  !branch.required &&
  Object.values(branch.properties).every((field) => field.default == null);

/** Stands for a file that the user has yet to choose. */
export const FILE = "file:";

/**
 * A first value of one type, kept close to `old`.
 * @param {Json} branch
 * @param {Json[]} [presets]
 * @param {Json} [old]
 * @returns {Json}
 */
export function initial(branch, presets = [], old = undefined) {
  if (branch.properties?.stops && typeof old === "string") return { stops: [old, "transparent"] };
  const kept = [old, old?.[0], old?.[1], old?.stops?.[0], old?.stops?.[0]?.[1]];
  const close = [...kept, ...presets, branch.default].find((value) => fits(branch, value));
  if (close !== undefined) return close;
  /** @type {(schema: Json) => Json} */
  const part = (schema) => initial(branchesOf(schema)[0], presets, old);
  switch (shapeOf(branch)) {
    case "tuple":
      return branch.prefixItems.map(part);
    case "list":
      if (isSparse(branchesOf(branch.items)[0])) return [];
      return Array.from({ length: branch.minItems ?? 1 }, () => part(branch.items));
    case "object":
      return Object.fromEntries(
        (branch.required ?? []).map((/** @type {string} */ name) => [name, part(branch.properties[name])]),
      );
    case "json":
      return {};
    case "choice":
      return choicesOf(branch)[0];
    case "number":
      return "exclusiveMinimum" in branch ? branch.exclusiveMinimum + 1 : Math.max(0, branch.minimum ?? 0);
    case "boolean":
      return true;
    case "color":
      return "white";
    case "asset":
      return FILE;
    case "layer":
      return otherLayers()[0];
    default:
      return branch.examples?.[0] ?? "";
  }
}

/** Those that the selected layer can name. */
export const otherLayers = () => [...doc().layers.keys()].filter((id) => id !== state.selection[0]);
