// Asks the engine about a scene as it is shown here. While the service has that very scene, it is named by its
// id, so that the engine draws only what has changed. Otherwise it is sent whole.

import { request, scenePath } from "../service/http.js";
import { assign, finder } from "./tree.js";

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
 */
export async function look({ doc, isStored }, what, call, changes = []) {
  if (isStored && what === "pick") return request("GET", scenePath(doc.id, what), call);
  if (isStored && what === "image" && changes.every(({ id }) => id !== null)) {
    const overrides = Object.fromEntries(changes.map(({ id, fields }) => [id, fields]));
    return request("POST", scenePath(doc.id, what), { ...call, json: { overrides } });
  }
  const json = structuredClone(doc.scene);
  setFields(json, changes);
  return request("POST", `/v1/${what === "image" ? "composite" : what}`, { ...call, json });
}
