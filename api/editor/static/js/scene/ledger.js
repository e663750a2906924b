// A scene as a flat table, in which each layer has a key that a rename keeps. Edits and the links between layers
// go by key. A deleted layer keeps its entry, so it comes back as it last was. Keys never leave this browser.

import { byId, freeId, rename } from "./tree.js";

/** The key of the scene's own fields. */
export const SCENE = "";
/** A layer's override at a named size is a field of its own, such as `x@banner`. */
const AT = "@";

/** No id has a slash. */
export const newKey = () => `/${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** @type {(name: string) => [field: string, size?: string]} */
export const fieldAndSize = (name) => /** @type {[string, string?]} */ (name.split(AT));

/** With the links in the overrides of its sizes. @type {(scene: Scene, names: Map<string, string>) => void} */
function renameAll({ sizes, ...scene }, names) {
  const patches = Object.values(sizes ?? {}).flatMap(({ overrides }) => Object.values(overrides ?? {}));
  rename({ ...scene, layers: [...scene.layers, ...patches] }, names);
}

/**
 * @param {Scene} scene
 * @param {(id: string) => string} keyOf
 * @returns {Ledger}
 */
export function ledgerOf(scene, keyOf) {
  const copy = structuredClone({ ...scene, layers: scene.layers ?? [] });
  const layers = byId(copy);
  renameAll(copy, new Map([...layers.keys()].map((id) => [id, keyOf(id)])));
  for (const [size, named] of Object.entries(/** @type {Fields} */ (copy).sizes ?? {})) {
    for (const [id, patch] of Object.entries(named.overrides ?? {})) {
      for (const [name, value] of Object.entries(patch))
        Object.assign(layers.get(id) ?? {}, { [name + AT + size]: value });
    }
    delete named.overrides;
  }
  /** @type {(holder: Scene | Layer) => Fields} */
  const own = (holder) => ({
    ...holder,
    ...(holder.layers && { layers: holder.layers.map(({ id }) => id) }),
  });
  /** @type {Ledger} */
  const ledger = new Map([[SCENE, own(copy)]]);
  for (const [id, layer] of layers) ledger.set(layer.id, { ...own(layer), id });
  return ledger;
}

/**
 * The layers that are in the scene, each with the key of its holder. One that both sides have moved stays in
 * the first place that names it.
 * @param {Ledger} ledger
 */
export function holdersIn(ledger) {
  /** @type {Map<string, string>} */
  const holders = new Map();
  (function visit(holder = SCENE) {
    for (const key of ledger.get(holder)?.layers ?? []) {
      if (holders.has(key) || !ledger.get(key)?.id) continue;
      holders.set(key, holder);
      visit(key);
    }
  })();
  return holders;
}

/**
 * The keys of the layers that are in the scene, by id. Of two that want one id, that which has it in `stored` keeps it.
 * @type {(ledger: Ledger, stored?: Ledger) => Map<string, string>}
 */
export function keysIn(ledger, stored = ledger) {
  const [present, earlier] = [[...holdersIn(ledger).keys()], holdersIn(stored)];
  const wanted = (/** @type {string} */ key) => ledger.get(key)?.id;
  const hasClaim = (/** @type {string} */ key) => earlier.has(key) && stored.get(key)?.id === wanted(key);
  const keys = new Map([...present, ...present.filter(hasClaim)].map((key) => [wanted(key), key]));
  for (const key of present) if (keys.get(wanted(key)) !== key) keys.set(freeId(wanted(key), keys), key);
  return keys;
}

/** What still names a deleted layer must not reach another that has taken its id. @param {string} id */
export const asDeleted = (id) => id.replace(/( \(deleted\))?$/, " (deleted)");

/**
 * Every layer's id, by its key.
 * @type {(ledger: Ledger, stored?: Ledger) => Map<string, string>}
 */
export function idsIn(ledger, stored) {
  const keys = keysIn(ledger, stored);
  const ids = new Map([...ledger].map(([key, { id }]) => [key, keys.has(id) ? asDeleted(id) : id]));
  for (const [id, key] of keys) ids.set(key, id);
  return ids;
}

/** @type {(ledger: Ledger, stored?: Ledger) => Scene} */
export function sceneOf(ledger, stored) {
  const [holders, ids] = [holdersIn(ledger), idsIn(ledger, stored)];
  const entries = new Map(
    [SCENE, ...holders.keys()].map((key) => [key, structuredClone(ledger.get(key) ?? {})]),
  );
  const scene = /** @type {Scene} */ (entries.get(SCENE));
  for (const [key, fields] of entries) {
    if (fields.layers) fields.layers = [];
    if (key === SCENE) continue;
    entries.get(holders.get(key) ?? SCENE)?.layers.push(Object.assign(fields, { id: key }));
    for (const name of Object.keys(fields).filter((name) => name.includes(AT))) {
      const [[field, size = ""], id] = [fieldAndSize(name), String(ids.get(key))];
      const named = scene.sizes?.[size];
      if (named)
        named.overrides = { ...named.overrides, [id]: { ...named.overrides?.[id], [field]: fields[name] } };
      delete fields[name];
    }
  }
  renameAll(scene, ids);
  return scene;
}
