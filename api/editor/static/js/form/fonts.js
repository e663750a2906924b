// The menu of fonts: the service's families, or a file.

import { requestJson } from "../service/http.js";
import { asked } from "./asked.js";
import { introduce, menu } from "./controls.js";
import { fieldView, labelled } from "./fields.js";
import { FILE } from "./schema.js";

const BUILT_IN = "Inter";

const listed = asked((/** @type {string} */ path) => requestJson("GET", path));

/** @type {(field: Field, designedIn?: string) => unknown} */
export function fontView(field, designedIn) {
  const { value } = field;
  if (Array.isArray(value)) return fieldView(field);
  const usual = designedIn ?? BUILT_IN;
  const families = new Set([usual, value?.family ?? usual, ...(listed("/v1/fonts")?.families ?? [])]);
  /** @type {import("./controls.js").Option[]} */
  const options = [...families].map((family) => [family === usual ? null : { family }, family]);
  if (typeof value === "string") options.unshift([value, `File ${value.slice(7, 15)}`]);
  options.push([FILE, "From a file…"], [[value ?? { family: usual }], "Several, to fall back along…"]);
  const chosen = value?.family === usual ? null : value;
  return labelled(
    field,
    menu(field, options, chosen, (font) => introduce(field, font)),
  );
}
