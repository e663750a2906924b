// A named size's overrides, after an edit that was worked out in each size.

import { Problem } from "../service/problem.js";
import { isObject, keysOf, same } from "./edits.js";
import { slackOf } from "./retracking.js";
import { atSize } from "./sizes.js";
import { isPlacing } from "./stills.js";
import { assign, byId, walk } from "./tree.js";

/** Equal but for rounding. @type {(a: Json, b: Json, path: string) => boolean} */
function isNear(a, b, path) {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((part, at) => isNear(part, b[at], path));
  return (
    same(a, b) || (isPlacing(path) && [a, b].every(Number.isFinite) && Math.abs(a - b) < slackOf(path) / 2)
  );
}

/** The merge patch between two values, if they differ. @type {(from: Json, to: Json, path: string) => Json} */
function patchOf(from, to, path) {
  const hasParts = path === "animate" || (isObject(from) && isObject(to));
  if (!hasParts) return isNear(from, to, path) ? undefined : (to ?? null);
  const parts = keysOf(from, to)
    .map((name) => [name, patchOf(from?.[name], to?.[name], path === "animate" ? name : path)])
    .filter(([, part]) => part !== undefined);
  return parts.length ? Object.fromEntries(parts) : undefined;
}

/**
 * A size after an edit. Its overrides of the fields that the edit has left alone stay as they are written.
 * @param {Fields} size
 * @param {Scene} old The scene before the edit.
 * @param {Scene} base The scene after it.
 * @param {Scene} wanted What the size is to give.
 */
export function overriding(size, old, base, wanted) {
  const [oldShared, shared, oldOwn] = [old, base, atSize(old, size)].map(byId);
  const patches = walk(wanted.layers).flatMap(({ id, layers: _, ...own }) => {
    const patch = { ...size.overrides?.[id] };
    for (const name of keysOf(own, shared.get(id), patch).filter((one) => one !== "id" && one !== "layers")) {
      const from = shared.get(id)?.[name];
      if (same(oldShared.get(id)?.[name], from) && same(oldOwn.get(id)?.[name], own[name])) continue;
      patch[name] = patchOf(from, own[name], name);
      if (patch[name] === undefined) delete patch[name];
    }
    return keysOf(patch).length ? [[id, patch]] : [];
  });
  if (base.layout && !wanted.layout) throw new Problem("A size cannot do without the scene's row or column.");
  const result = { ...size };
  assign(result, { overrides: patches.length ? Object.fromEntries(patches) : null });
  for (const name of ["layout", "padding"])
    if (!same(wanted[name], size[name] ?? base[name])) result[name] = wanted[name] ?? 0;
  return result;
}

/**
 * Whether a size has a say in where some layers lie, or the others that an edit has changed.
 * @type {(size: Fields, old: Scene, base: Scene, ids: string[]) => boolean}
 */
export function placesItself({ overrides = {}, layout }, old, base, ids) {
  const [was, is] = [old, base].map(byId);
  const isChanged = (/** @type {string} */ id) => ids.includes(id) || !same(was.get(id), is.get(id));
  return (
    Boolean(layout && !same(old.layout, base.layout)) ||
    Object.entries(overrides).some(
      ([id, patch]) => isChanged(id) && keysOf(patch, patch.animate).some(isPlacing),
    )
  );
}
