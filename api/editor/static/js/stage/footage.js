// How long the files last that play in a scene: videos and animated images.

import { tidy } from "../scene/geometry.js";
import { requestJson } from "../service/http.js";
import { Problem } from "../service/problem.js";

/** Seconds by asset id, and 0 for a still. A stored file never changes. @type {Map<string, number>} */
const lengths = new Map();

/** 0 for a still. @param {Fields} scene */
export async function durationOf(scene) {
  const { times = [], lengths } = await requestJson("POST", "/v1/timeline", {
    json: { ...scene, duration: "auto" },
  });
  return times.length > 1 ? tidy(times.at(-1) + lengths.at(-1), 3) : 0;
}

/** As far as it is known. @type {(layer: Layer) => number} */
export const lengthOf = ({ image }) => lengths.get(image) ?? 0;

/** Asks about the files that are new. Resolves to whether any of them plays. @param {Layer[]} layers */
export async function learnLengths(layers) {
  const unknown = new Set(layers.flatMap(({ image }) => (image && !lengths.has(image) ? image : [])));
  for (const image of unknown) {
    try {
      lengths.set(image, await durationOf({ layers: [{ image }] }));
    } catch (error) {
      if (!Problem.caught(error).isPassing) lengths.set(image, 0);
    }
  }
  return [...unknown].some((image) => lengths.get(image));
}
