// Named sizes. The page works on a scene as the size on show has it. What an edit changes in that becomes the
// size's overrides, so no gesture or control needs to know of sizes.

import { isObject, keysOf, same } from "./edits.js";
import { assign, byId, holdersOf, walk } from "./tree.js";

/** The scene's fields that a size may have its own of. */
const CANVAS_FIELDS = ["width", "height", "layout", "padding"];

/** As for the engine, a width and a height also pick one. @type {(scene: Scene, size: string | null) => string | undefined} */
export const sizeNamed = ({ sizes = {} }, size) =>
  Object.keys(sizes).find((name) => size === name || size === `${sizes[name].width}x${sizes[name].height}`);

/** A JSON merge patch, applied to a copy. @type {(target: Json, patch: Json) => Json} */
function patched(target, patch) {
  if (!isObject(patch)) return patch;
  const result = isObject(target) ? { ...target } : {};
  for (const [name, value] of Object.entries(patch)) assign(result, { [name]: patched(result[name], value) });
  return result;
}

/** The merge patch between two values, if they differ. @type {(from: Json, to: Json) => Json} */
function patchOf(from, to) {
  if (same(from, to)) return undefined;
  if (!isObject(from) || !isObject(to)) return to ?? null;
  return compact(keysOf(from, to).map((name) => [name, patchOf(from[name], to[name])]));
}

/** An object of the entries that have a value, if any has. @param {Json[][]} entries */
function compact(entries) {
  const given = entries.filter(([, value]) => value !== undefined);
  return given.length ? Object.fromEntries(given) : undefined;
}

/** Applies overrides by id, in place. A field that they set is no longer bound. @type {(scene: Scene, overrides: Fields) => void} */
export function override(scene, overrides) {
  /** @type {(patch: Json, path: string[]) => boolean} */
  const reaches = (patch, [step, ...rest]) =>
    step === undefined || !isObject(patch) || (step in patch && reaches(patch[step], rest));
  for (const layer of walk(scene.layers).filter(({ id }) => Object.hasOwn(overrides, id))) {
    const patch = overrides[layer.id];
    const bound = Object.entries(layer.bind ?? {}).filter(([path]) => !reaches(patch, path.split(".")));
    assign(layer, { bind: compact(bound) });
    for (const name of Object.keys(patch)) assign(layer, { [name]: patched(layer[name], patch[name]) });
  }
}

/** A copy with no `sizes`, as one of them has it. @type {(scene: Scene, size?: Fields) => Scene} */
export function atSize(scene, size = {}) {
  const [copy, { overrides = {}, ...own }] = structuredClone([scene, size]);
  assign(copy, { ...own, sizes: null });
  override(/** @type {Scene} */ (copy), overrides);
  return /** @type {Scene} */ (copy);
}

/** What is left of a patch where another has no say. @type {(patch: Json, other: Json) => Json} */
function outside(patch, other) {
  if (other === undefined) return patch;
  if (!isObject(patch) || !isObject(other)) return undefined;
  return compact(Object.keys(patch).map((name) => [name, outside(patch[name], other[name])]));
}

/**
 * Turns a scene that was edited at a named size back into the whole scene. Which layers there are, and in what
 * order, is shared. So are the fields that change along with that, unless the size has its own.
 * @type {(edited: Scene, doc: Doc) => Scene}
 */
export function unsized(edited, { scene, sized, view }) {
  const name = view.size;
  if (!name) return edited;
  const whole = structuredClone(edited);
  const size = whole.sizes?.[name] ?? {};
  for (const field of CANVAS_FIELDS) {
    if (!same(edited[field], sized[field])) size[field] = edited[field] ?? null;
    assign(whole, { [field]: scene[field] });
  }
  const [shared, shown] = [scene, sized].map(byId);
  const listsOf = (/** @type {Scene} */ one) =>
    holdersOf(one).map(({ layers }) => layers.map(({ id }) => id));
  const isShared = !same(listsOf(sized), listsOf(edited));
  const patches = walk(whole.layers).map((layer) => {
    const [base, before] = [shared.get(layer.id), shown.get(layer.id)];
    if (!base || !before) return [];
    const patch = { ...size.overrides?.[layer.id] };
    for (const field of keysOf(layer, before, base).filter((one) => one !== "layers")) {
      const change = patchOf(before[field], layer[field]);
      const part = isShared ? outside(change, patch[field]) : undefined;
      const value = part === undefined ? base[field] : (patched(base[field], part) ?? undefined);
      if (change !== undefined) patch[field] = patchOf(value, layer[field]);
      assign(layer, { [field]: value });
    }
    return [layer.id, compact(Object.entries(patch))];
  });
  assign(size, { overrides: compact(patches) });
  return whole;
}
