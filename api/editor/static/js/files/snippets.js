// The open scene as a program. The key is read from the environment, and never written out.

import { authorization } from "../service/key.js";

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
    if (name !== "layers" || !item?.length) return `"${name}": ${literal(item, words)}`;
    const lines = item.map((/** @type {Layer} */ layer) => inner + literal(layer, words, inner));
    return `"layers": [\n${lines.join(",\n")}\n${indent}]`;
  });
  return `{${entries.join(", ")}}`;
}

/**
 * A shell expands nothing in a quoted here-document, and no line of the scene can end it.
 * @param {Scene} scene
 */
export function asCurl(scene) {
  const key = authorization().Authorization ? ' -H "Authorization: Bearer $COMPOSITOR_API_KEY"' : "";
  return `curl --fail '${location.origin}/v1/composite'${key} -o scene.png \\
  -H 'Content-Type: application/json' --data-binary @- <<'JSON'
${literal(scene, {})}
JSON
`;
}

/** @param {Scene} scene */
export function asPython(scene) {
  return `from compositor import Client

scene = ${literal(scene, { null: "None", true: "True", false: "False" })}

with Client("${location.origin}") as client:
    client.render(scene).save("scene.png")
`;
}
