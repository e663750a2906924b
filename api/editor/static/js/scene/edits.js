// An edit as plain data: the fields that differ between two ledgers. It can be kept over a reload, turned round
// to undo it, and applied to a scene that someone else has changed meanwhile.

/** @param {Json} value */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(...values: Json[]) => string[]} */
export const keysOf = (...values) => [...new Set(values.flatMap((value) => Object.keys(value ?? {})))];

/** Equality of JSON, whatever the order of keys. @type {(a: Json, b: Json) => boolean} */
export function same(a, b) {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  return Array.isArray(a) === Array.isArray(b) && keysOf(a, b).every((key) => same(a[key], b[key]));
}

/** A layer that `after` lacks only leaves its holder's list. @type {(before: Ledger, after: Ledger) => Edit} */
export const difference = (before, after) =>
  [...after].flatMap(([key, to]) => {
    const from = before.get(key) ?? {};
    return keysOf(from, to)
      .filter((name) => !same(from[name], to[name]))
      .map((name) => ({ key, name, from: from[name], to: to[name] }));
  });

/** A layer that was made keeps its fields, for Redo. @type {(edit: Edit) => Edit} */
export function inverse(edit) {
  const made = new Set(edit.filter(({ name, from }) => name === "id" && !from).map(({ key }) => key));
  return edit.filter(({ key }) => !made.has(key)).map((one) => ({ ...one, from: one.to, to: one.from }));
}

/** Lists of layers merge, so they do not count. @type {(edit: Edit, other: FieldChange) => boolean} */
export const sets = (edit, { key, name }) =>
  name !== "layers" && edit.some((one) => one.key === key && one.name === name);

/** @type {(ledger: Ledger, edit: Edit) => Ledger} */
export function applied(ledger, edit) {
  const result = new Map(ledger);
  for (const { key, name, from, to } of edit) {
    const fields = { ...result.get(key) };
    fields[name] = (name === "layers" ? mergeKeys : merge)(from, to, fields[name]);
    if (fields[name] === undefined) delete fields[name];
    result.set(key, fields);
  }
  return result;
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
function mergeKeys(from, to, now) {
  if (!from || !to || !now || same(from, now)) return to;
  const [inFrom, inTo, inNow] = [from, to, now].map((list) => new Set(list));
  const reorders = !same(
    [...inFrom].filter((key) => inTo.has(key)),
    [...inTo].filter((key) => inFrom.has(key)),
  );
  const [merged, other] = (reorders ? [inTo, inNow] : [inNow, inTo]).map((keys) =>
    [...keys].filter((key) => !inFrom.has(key) || (inTo.has(key) && inNow.has(key))),
  );
  for (const [at, key] of other.entries()) {
    if (!merged.includes(key)) merged.splice(merged.indexOf(other[at - 1]) + 1, 0, key);
  }
  return merged;
}
