// A group turns, scales and flips about the bounds of its children, so changing one child would move them all.

import { requestJson } from "../service/http.js";
import { doc } from "../state.js";
import { minus, project, tidy, unproject } from "./geometry.js";
import { walk } from "./tree.js";

/** @param {Layer} group */
const ownFields = (group) => JSON.stringify({ ...group, layers: null });

/**
 * Where a group's children are placed from, in the space that the group itself is placed in.
 * @type {(group: Layer, placed: Map<string, Placed>) => Point | undefined}
 */
function originOf(group, placed) {
  const [own, child] = [placed.get(group.id), placed.get(group.layers?.[0]?.id ?? "")];
  return own && child && unproject(own.origin, project(child.origin, [0, 0]));
}

/**
 * Moves each such group of an edited scene back to where it was. The engine says how far.
 * @param {Scene} scene
 */
export async function steady(scene) {
  // Inner groups come first, since they count towards the bounds of those around them.
  for (const group of walk(scene.layers).reverse()) {
    const old = doc().layers.get(group.id);
    if (!old?.layers || !(old.rotation || old.scale || old.flip || old.anchor)) continue;
    if (ownFields(group) !== ownFields(old) || JSON.stringify(group) === JSON.stringify(old)) continue;
    /** @type {Layout} */
    const layout = await requestJson("POST", "/v1/layout", { json: scene });
    const was = originOf(old, doc().placed);
    const is = originOf(group, new Map(layout.layers.map((layer) => [layer.id, layer])));
    if (!was || !is) continue;
    const [x, y] = minus(was, is);
    Object.assign(group, { x: tidy((group.x ?? 0) + x), y: tidy((group.y ?? 0) + y) });
  }
}
