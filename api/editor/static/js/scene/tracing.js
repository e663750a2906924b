// Which layer of someone else's revision is which of the one before. A caller may rename a layer by any call and
// tells nobody, so this goes by what the layers hold and where they lie, as Git finds a renamed file.

import { keysOf, same } from "./edits.js";
import { holdersIn, ledgerOf, newKey, sceneOf } from "./ledger.js";
import { kindOf, walk } from "./tree.js";

const LEAST_LIKENESS = 0.6;
/** Where more layers than this have gone, the scene was replaced, and they are not compared each with each. */
const MOST_COMPARED = 50;

/** The share of their fields in which two layers agree. @type {(a: Layer, b: Layer) => number} */
function likeness(a, b) {
  if (kindOf(a) !== kindOf(b)) return 0;
  const names = keysOf(a, b).filter((name) => name !== "id");
  const agrees = (/** @type {string} */ name) =>
    name === "layers" ? a.layers?.length === b.layers?.length : same(a[name], b[name]);
  return names.filter(agrees).length / names.length;
}

/** The ledger of the next revision, with the keys of this one. @type {(ledger: Ledger, next: Scene) => Ledger} */
export function traced(ledger, next) {
  const [present, before, after] = [holdersIn(ledger), walk(sceneOf(ledger).layers), walk(next.layers)];
  const [old, now] = [before, after].map((layers) => new Map(layers.map((layer) => [layer.id, layer])));
  const unclaimed = new Map([...present.keys()].map((key, at) => [before[at], key]));
  /** @type {Map<string, string>} */
  const keys = new Map();

  /** @param {(layer: Layer, at: number) => Layer | false | undefined} choose What a layer was before. */
  function match(choose) {
    for (const [at, layer] of after.entries()) {
      const was = !keys.has(layer.id) && choose(layer, at);
      if (!was || !unclaimed.has(was)) continue;
      keys.set(layer.id, String(unclaimed.get(was)));
      unclaimed.delete(was);
    }
  }
  /** @param {Layer} layer */
  const likest = (layer) =>
    [...unclaimed.keys()]
      .filter((was) => likeness(was, layer) >= LEAST_LIKENESS)
      .sort((a, b) => likeness(b, layer) - likeness(a, layer))[0];

  match((layer) => same(old.get(layer.id), layer) && old.get(layer.id));
  // Before ids count, since they may have been swapped or handed on.
  match((layer, at) => before[at] && !layer.layers && likeness(before[at], layer) === 1 && before[at]);
  match((layer) => old.get(layer.id));
  // A patch may rename one layer and change all else in it.
  if (unclaimed.size === 1 && old.size === now.size)
    match((layer, at) => kindOf(before[at]) === kindOf(layer) && before[at]);
  if (unclaimed.size <= MOST_COMPARED) match(likest);

  // An undo brings a layer back.
  const deleted = new Map([...ledger].filter(([key]) => !present.has(key)).map(([key, { id }]) => [id, key]));
  for (const layer of after.filter(({ id }) => !keys.has(id))) {
    const key = deleted.get(layer.id);
    const isBack = key && likeness(/** @type {Layer} */ (ledger.get(key)), layer) === 1;
    keys.set(layer.id, isBack ? key : newKey());
  }
  return new Map([...ledger, ...ledgerOf(next, (id) => String(keys.get(id)))]);
}
