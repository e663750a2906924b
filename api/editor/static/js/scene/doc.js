// A scene indexed for the page.

import { posed } from "./keyframes.js";
import { withoutShares } from "./shares.js";
import { atSize, sizeNamed } from "./sizes.js";
import { byId } from "./tree.js";

/** @type {Omit<Placed, "id" | "groups">} */
const UNPLACED = {
  number: null,
  width: 1,
  height: 1,
  corners: Array(4).fill([0, 0]),
  origin: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  isGuess: true,
};

/**
 * @param {string} id
 * @param {Scene} scene
 * @param {View} view
 * @param {Placed[]} [known] Where its layers lie, as far as that is known.
 * @returns {Doc}
 */
export function docOf(id, scene, view, known = []) {
  // A named size may have been removed since it was chosen.
  const size = sizeNamed(scene, view.size) ?? null;
  if (size !== view.size) view = { ...view, size };
  /** @type {Scene} */
  const sized = size ? { ...atSize(scene, scene.sizes[size]), sizes: scene.sizes } : scene;
  const { width, height } = sized;
  const pose = withoutShares(posed(sized, view.time, { width, height }), { width, height });
  const boxes = new Map(known.map((placed) => [placed.id, placed]));
  /**
   * A layer that repeats lies where its first copy does.
   * @type {(layers: Layer[] | undefined, groups: string[], copy?: string) => [string, Placed][]}
   */
  const place = (layers = [], groups, copy = "") =>
    layers.flatMap(({ id, layers, repeat }) => {
      const first = repeat ? `${copy}-1` : copy;
      const box = (first && boxes.get(id + first)) || boxes.get(id) || UNPLACED;
      return [[id, { ...box, id, groups }], ...place(layers, [...groups, id], first)];
    });
  return {
    id,
    scene,
    sized,
    pose,
    view,
    width,
    height,
    layers: byId(pose),
    placed: new Map(place(scene.layers, [])),
    isMeasured: false,
  };
}
