// The picture on show as a program. A row fills the stored scene, as a program's own rows would; otherwise the
// program holds the scene. The key is read from the environment, and never written out.

import { scenePath } from "../service/http.js";
import { authorization } from "../service/key.js";

const PYTHON = { null: "None", true: "True", false: "False" };

/**
 * One layer to a line. JSON's strings and numbers are Python's too.
 * @param {Json} value
 * @param {Record<string, string>} words The language's own for null, true and false.
 * @returns {string}
 */
function literal(value, words, indent = "") {
  if (value === null || typeof value === "boolean") return words[String(value)] ?? String(value);
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, words)).join(", ")}]`;
  const inner = `${indent}    `;
  const entries = Object.entries(value).map(([name, item]) => {
    if (name !== "layers" || !Array.isArray(item) || !item.length)
      return `${JSON.stringify(name)}: ${literal(item, words)}`;
    const lines = item.map((/** @type {Layer} */ layer) => inner + literal(layer, words, inner));
    return `"layers": [\n${lines.join(",\n")}\n${indent}]`;
  });
  return `{${entries.join(", ")}}`;
}

/** @param {Doc} doc */
export const hasRow = ({ view }) => view.data !== null || Object.keys(view.overrides).length > 0;

/** Those that are set. @type {(options: Fields) => [string, Json][]} */
const given = (options) => Object.entries(options).filter(([, value]) => value);

/**
 * A shell expands nothing in a quoted here-document, and no line of the JSON can end it.
 * @param {Doc} doc
 */
export function asCurl(doc) {
  const { overrides, data, size, time } = doc.view;
  const key = authorization().Authorization ? ' -H "Authorization: Bearer $COMPOSITOR_API_KEY"' : "";
  const url = new URL(hasRow(doc) ? scenePath(doc.id, "image") : "/v1/composite", location.origin);
  url.search = String(new URLSearchParams(given({ size, time })));
  return `curl --fail '${url}'${key} -o scene.png \\
  -H 'Content-Type: application/json' --data-binary @- <<'JSON'
${literal(hasRow(doc) ? { overrides, data } : doc.scene, {})}
JSON
`;
}

/** @param {Doc} doc */
export function asPython(doc) {
  const { overrides, data, size, time } = doc.view;
  const [name, value, render] = hasRow(doc)
    ? ["overrides", overrides, `get_scene("${doc.id}").render`]
    : ["scene", doc.scene, "render"];
  const options = given({ data, size, time }).map(([option, value]) => `${option}=${literal(value, PYTHON)}`);
  return `from compositor import Client

${name} = ${literal(value, PYTHON)}

with Client("${location.origin}") as client:
    client.${render}(${[name, ...options].join(", ")}).save("scene.png")
`;
}
