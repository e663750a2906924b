// An edit as plain data: the fields that differ between two scenes, by layer id. It can be kept over a reload,
// turned round to undo it, and applied to a scene that someone else has changed meanwhile.

import { assign, rename, walk } from "./tree.js";

/** @param {Json} value */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(...values: Json[]) => string[]} */
const keysOf = (...values) => [...new Set(values.flatMap((value) => Object.keys(value ?? {})))];

/** Equality of JSON, whatever the order of keys. @type {(a: Json, b: Json) => boolean} */
export function same(a, b) {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  return Array.isArray(a) === Array.isArray(b) && keysOf(a, b).every((key) => same(a[key], b[key]));
}

/** The scene's and each layer's own fields, with ids in place of children. @param {Scene} scene */
function tabulate(scene) {
  /** @type {(holder: Scene | Layer) => Fields} */
  const own = (holder) => ({
    ...holder,
    ...(holder.layers && { layers: holder.layers.map(({ id }) => id) }),
  });
  /** @type {Map<Owner, Fields>} */
  const table = new Map([[null, own(scene)]]);
  for (const layer of walk(scene.layers)) table.set(layer.id, own(layer));
  return table;
}

/** @type {(before: Scene, after: Scene) => Edit} */
export function difference(before, after) {
  const [old, now] = [tabulate(before), tabulate(after)];
  const changes = [...new Set([...old.keys(), ...now.keys()])].flatMap((owner) => {
    const [from = {}, to = {}] = [old.get(owner), now.get(owner)];
    return keysOf(from, to)
      .filter((name) => !same(from[name], to[name]))
      .map((name) => ({ owner, name, from: from[name], to: to[name] }));
  });
  return { changes };
}

/** @type {(edit: Edit) => Edit} */
export const inverse = ({ changes, renamed }) => ({
  changes: changes.map((change) => ({ ...change, from: change.to, to: change.from })),
  renamed: renamed && [renamed[1], renamed[0]],
});

/** The ids of the layers that an edit makes. @param {Edit} edit */
export const made = ({ changes }) => changes.flatMap(({ name, to }) => (name === "id" && to ? [to] : []));

/**
 * Whether two edits set the same field. Lists of layers merge, so they do not count.
 *
 * @type {(a: Edit, b: Edit) => boolean}
 */
export const overlap = (a, b) =>
  a.changes.some(
    ({ owner, name }) =>
      name !== "layers" &&
      b.changes.some(
        (other) => other.owner === owner && (other.name === name || [name, other.name].includes("id")),
      ),
  );

/**
 * A new scene. What the edit does to a layer that is gone is left out.
 *
 * @type {(scene: Scene, edit: Edit) => Scene}
 */
export function applied(scene, edit) {
  if (edit.renamed) {
    const copy = structuredClone(scene);
    if (!tabulate(scene).has(edit.renamed[1])) rename(copy, new Map([edit.renamed]));
    return copy;
  }
  const table = tabulate(scene);
  for (const id of made(edit)) table.set(id, {});
  for (const { owner, name, from, to } of edit.changes) {
    const fields = table.get(owner);
    if (!fields) continue;
    const value = (name === "layers" ? mergeIds : merge)(from, to, fields[name]);
    if (value === undefined) delete fields[name];
    else fields[name] = value;
  }
  /**
   * A layer that both sides have moved stays in the first place that names it.
   *
   * @type {(owner: Owner) => Json[]}
   */
  function build(owner) {
    const fields = table.get(owner);
    if (!table.delete(owner) || !fields || (owner !== null && !fields.id)) return [];
    assign(fields, { layers: fields.layers?.flatMap(build) });
    return [fields];
  }
  return build(null)[0];
}

/**
 * Changes only the parts of `now` that differ between `from` and `to`.
 *
 * @type {(from: Json, to: Json, now: Json) => Json}
 */
function merge(from, to, now) {
  if (same(from, to)) return now;
  if (same(from, now)) return to;
  const all = [from, to, now];
  if (all.every(isObject)) {
    const parts = keysOf(...all).map((key) => [key, merge(from[key], to[key], now[key])]);
    return Object.fromEntries(parts.filter(([, value]) => value !== undefined));
  }
  if (!all.every((list) => Array.isArray(list) && list.length === to.length)) return to;
  return to.map((/** @type {Json} */ item, /** @type {number} */ at) => merge(from[at], item, now[at]));
}

/** Both sides' additions and removals count, and the edit's order if it has one. @type {typeof merge} */
function mergeIds(from, to, now) {
  if (!from || !to || !now || same(from, now)) return to;
  const [inFrom, inTo, inNow] = [from, to, now].map((list) => new Set(list));
  const reorders = !same(
    [...inFrom].filter((id) => inTo.has(id)),
    [...inTo].filter((id) => inFrom.has(id)),
  );
  const [merged, other] = (reorders ? [inTo, inNow] : [inNow, inTo]).map((ids) =>
    [...ids].filter((id) => !inFrom.has(id) || (inTo.has(id) && inNow.has(id))),
  );
  for (const [at, id] of other.entries()) {
    if (!merged.includes(id)) merged.splice(merged.indexOf(other[at - 1]) + 1, 0, id);
  }
  return merged;
}

/**
 * A run of edits to `scene`, as if the layers that they make had been given other ids.
 * @type {(scene: Scene, edits: Edit[], names: Map<string, string>) => Edit[]}
 */
export function withIds(scene, edits, names) {
  const renamed = (/** @type {Scene} */ version) => {
    const copy = structuredClone(version);
    rename(copy, names);
    return copy;
  };
  return edits.map((edit) => {
    const before = scene;
    scene = applied(scene, edit);
    if (!edit.renamed) return difference(renamed(before), renamed(scene));
    const [from, to] = edit.renamed.map((id) => names.get(id) ?? id);
    return { changes: [], renamed: [from, to] };
  });
}
