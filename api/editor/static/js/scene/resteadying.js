// Steadies turned groups where only the engine knows their children's new boxes: after any edit but a gesture, and
// in the named sizes that place those children themselves.

import { requestJson } from "../service/http.js";
import { same } from "./edits.js";
import { distance, project, unproject } from "./geometry.js";
import { setFields } from "./looking.js";
import { overriding, placesItself } from "./overriding.js";
import { atSize } from "./sizes.js";
import { holdStill, turnsOnItsBox } from "./steadying.js";
import { byId, walk } from "./tree.js";

/** The fields by which a group is steadied. */
const PLACE = ["x", "y", "corners"];
/** In pixels. It allows for the rounding of those. */
const UNMOVED = 0.1;

/** @type {(scene: Scene, changes: Change[]) => Scene} */
function changed(scene, changes) {
  const copy = structuredClone(scene);
  setFields(copy, changes);
  return copy;
}

/** @type {(scenes: Scene[], patience: number) => Promise<Map<string, Placed>[]>} */
const placesIn = (scenes, patience) =>
  Promise.all(
    scenes.map(async (json) => {
      /** @type {Layout} */
      const layout = await requestJson("POST", "/v1/layout", { json, patience });
      return new Map(layout.layers.map((layer) => [layer.id, layer]));
    }),
  );

/** The groups whose children differ, and at most some other fields. @type {(before: Scene, after: Scene, others?: string[]) => Layer[]} */
function stirred(before, after, others = []) {
  const [old, blank] = [byId(before), Object.fromEntries(["layers", ...others].map((name) => [name, null]))];
  return walk(after.layers).filter((group) => {
    const was = old.get(group.id);
    return (
      was?.layers && !same(was.layers, group.layers) && same({ ...was, ...blank }, { ...group, ...blank })
    );
  });
}

/** The changes that an edit's groups need. @type {(before: Scene, after: Scene, patience: number) => Promise<Change[]>} */
async function steadying(before, after, patience) {
  const groups = stirred(before, after);
  if (!groups.some(turnsOnItsBox)) return [];
  const [placed, now] = await placesIn([before, after], patience);
  const quadOf = (/** @type {Layer} */ { id }) => {
    const { origin, corners } = /** @type {Placed} */ (now.get(id));
    return corners.map((corner) => unproject(origin, corner));
  };
  return holdStill(byId(before), placed, groups, quadOf);
}

/** The changes that take back a gesture's steadying, which suits only the size on show. @type {typeof steadying} */
async function unsteadying(before, after, patience) {
  const [old, groups] = [byId(before), stirred(before, after, PLACE).filter(turnsOnItsBox)];
  if (!groups.length) return [];
  const places = await placesIn([before, after], patience);
  /** @param {Layer} child */
  function hasItsSpace({ id }) {
    const [was, is] = places.map((placed) => placed.get(id)?.origin);
    return was && is && distance(project(was, [0, 0]), project(is, [0, 0])) < UNMOVED;
  }
  return groups
    .filter(({ layers }) => layers?.some(hasItsSpace))
    .map(({ id }) => ({ id, fields: Object.fromEntries(PLACE.map((name) => [name, old.get(id)?.[name]])) }));
}

/** @type {(before: Scene, after: Scene, patience: number) => Promise<Scene>} */
export async function steadiedByEngine(before, after, patience) {
  const scene = changed(after, await steadying(before, after, patience));
  const sizes = Object.entries(after.sizes ?? {}).filter(([name]) => before.sizes?.[name]);
  if (!sizes.length) return scene;
  // An edit that has changed the sizes too has made up for itself in them.
  const bare = changed(
    after,
    same(before.sizes, after.sizes) ? await unsteadying(before, after, patience) : [],
  );
  for (const [name, size] of sizes) {
    const [was, is] = [atSize(before, before.sizes[name]), atSize(bare, size)];
    const ids = walk([...stirred(before, bare), ...stirred(was, is)].filter(turnsOnItsBox)).map(
      ({ id }) => id,
    );
    if (!ids.length || !placesItself(size, scene, scene, ids)) continue;
    const wanted = changed(is, await steadying(was, is, patience));
    scene.sizes[name] = overriding(size, scene, scene, wanted);
  }
  return scene;
}
