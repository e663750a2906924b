// Asks the engine about a scene as it is shown here. While the service has that very scene, it is named by its
// id, so that the engine draws only what has changed. Otherwise it is sent whole.

import { request, scenePath } from "../service/http.js";
import { heldStill } from "./keyframes.js";
import { atSize, override, sizeNamed } from "./sizes.js";
import { assign, finder } from "./tree.js";

/** @type {(scene: Scene, changes: Change[]) => void} */
export function setFields(scene, changes) {
  const find = finder(scene);
  for (const { id, fields } of changes) assign(id === null ? scene : find(id).layer, fields);
}

/**
 * @param {{doc: Doc, isStored: boolean}} session
 * @param {"image" | "pick" | "layout"} what
 * @param {import("../service/http.js").Call} call
 * @param {Change[]} [changes] Shown, and not made yet.
 * @param {string} [since] A picture, of which only the part that differs need be sent.
 * @returns {Parameters<typeof request>}
 */
export function requestFor({ doc, isStored }, what, call, changes = [], since) {
  const { overrides, data, size, time } = doc.view;
  const query = { size, data: data && JSON.stringify(data), time: time || null, ...call.query };
  changes = changes.map((change) => heldStill(doc, change));
  const isAsStored = isStored && !Object.keys(overrides).length;
  if (isAsStored && what === "pick") return ["GET", scenePath(doc.id, what), { ...call, query }];
  if (isAsStored && what === "image" && changes.every(({ id }) => id !== null)) {
    const json = { overrides: Object.fromEntries(changes.map(({ id, fields }) => [id, fields])) };
    return ["POST", scenePath(doc.id, what), { ...call, query: { ...query, since }, json }];
  }
  // A named size is applied here, or its overrides would hide the changes.
  const name = sizeNamed(doc.scene, query.size);
  const json = atSize(doc.scene, name && doc.scene.sizes[name]);
  if (name) query.size = null;
  setFields(json, structuredClone(changes));
  const reworded = changes.filter(({ fields }) => "text" in fields).map(({ id }) => id);
  override(json, Object.fromEntries(Object.entries(overrides).filter(([id]) => !reworded.includes(id))));
  return ["POST", `/v1/${what === "image" ? "composite" : what}`, { ...call, query, json }];
}

/** @type {(...asked: Parameters<typeof requestFor>) => Promise<Reply>} */
export const look = async (...asked) => request(...requestFor(...asked));
