// Asks the engine about a scene as it is shown here. While the service has that very scene, it is named by its
// id, so that the engine draws only what has changed. Otherwise it is sent whole.

import { request, scenePath } from "../service/http.js";
import { isObject } from "./edits.js";
import { heldStill } from "./keyframes.js";
import { assign, finder, walk } from "./tree.js";

/** @type {(scene: Scene, changes: Change[]) => void} */
export function setFields(scene, changes) {
  const find = finder(scene);
  for (const { id, fields } of changes) assign(id === null ? scene : find(id).layer, fields);
}

/**
 * @param {Session} session
 * @param {"image" | "pick" | "layout"} what
 * @param {import("../service/http.js").Call} call
 * @param {Change[]} [changes] Shown, and not made yet.
 * @param {string} [since] A picture, of which only the part that differs need be sent.
 */
export async function look({ doc, isStored }, what, call, changes = [], since) {
  const { overrides, data, size, time } = doc.view;
  const query = { size, data: data && JSON.stringify(data), time: time || null, ...call.query };
  changes = changes.map((change) => heldStill(doc, change));
  const isAsStored = isStored && !Object.keys(overrides).length;
  if (isAsStored && what === "pick") return request("GET", scenePath(doc.id, what), { ...call, query });
  if (isAsStored && what === "image" && changes.every(({ id }) => id !== null)) {
    const json = { overrides: Object.fromEntries(changes.map(({ id, fields }) => [id, fields])) };
    return request("POST", scenePath(doc.id, what), { ...call, query: { ...query, since }, json });
  }
  const json = structuredClone(doc.scene);
  setFields(json, structuredClone(changes));
  for (const layer of walk(json.layers)) {
    const isShownOtherwise = changes.some(({ id, fields }) => id === layer.id && "text" in fields);
    if (Object.hasOwn(overrides, layer.id) && !isShownOtherwise) patch(layer, overrides[layer.id]);
  }
  return request("POST", `/v1/${what === "image" ? "composite" : what}`, { ...call, query, json });
}

/** A JSON merge patch. @type {(target: Fields, fields: Fields) => void} */
function patch(target, fields) {
  for (const [name, value] of Object.entries(fields)) {
    if (isObject(value) && isObject(target[name])) patch(target[name], value);
    else assign(target, { [name]: value });
  }
}
