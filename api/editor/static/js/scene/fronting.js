// A new layer is drawn in front of all the others, as the list shows it, even if its depth varies.

import { backToFront, clippedTo, nearestDepth, setDepth, usesDepth } from "./tree.js";

/** @type {(scene: Scene, layer: Layer) => void} */
export function putInFront(scene, layer) {
  if (scene.layers.length && scene.order !== "listed") {
    const nearest = Math.min(...scene.layers.map(nearestDepth));
    if (!layer.depth) setDepth(layer, nearest);
    else if (isFreeToMove(scene)) sendToTheBack(scene);
    else layer.depth = { ...(layer.depth === "embedded" ? { map: layer.image } : layer.depth), far: nearest };
  }
  scene.layers.push(layer);
}

/** Whether the layers would look the same at one depth, listed as they are drawn. @param {Scene} scene */
const isFreeToMove = (scene) =>
  !usesDepth(scene) &&
  scene.layers.every(({ animate, bind }) => !animate?.depth && !bind?.depth) &&
  (!scene.layout || backToFront(scene).every((layer, at) => layer === scene.layers[at]));

/** That leaves all the depths to the new layer. @param {Scene} scene */
function sendToTheBack(scene) {
  scene.layers = backToFront(scene);
  for (const layer of scene.layers) if (!clippedTo(layer)) setDepth(layer, 1);
}
