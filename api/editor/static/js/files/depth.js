// A file that looks like a depth map. Only its maker knows whether it is one, and which way round.

import { html } from "../lit.js";
import { ask } from "../widgets.js";

const LIKE_DEPTH = /(?<![a-z])(depth(map)?|disparity)(?![a-z])|\.(np[yz]|pfm)$/i;

/** @typedef {{name: string, file?: File}} Photo With no file, it is a layer of the scene. */

/** How many letters their names begin with alike. @type {(photo: Photo, map: File) => number} */
const kinship = ({ name }, map) => `${name}\0`.split("").findIndex((letter, at) => letter !== map.name[at]);

/** @param {File} file */
const looksLikeDepth = ({ name }) => LIKE_DEPTH.test(name);

/**
 * @param {File} file
 * @param {Photo[]} photos The likeliest first.
 * @returns {Promise<{photo: Photo, white: string} | null>} With no `white`, it is a picture after all.
 */
async function askAboutDepth(file, photos) {
  const content = html`
    <label>${file.name} is <select name="white">
      <option value="near">A depth map: bright is near</option>
      <option value="far">A depth map: bright is far</option>
      <option value="">A picture, for a layer of its own</option>
    </select></label>
    <label>Its photo <select name="photo">
      ${photos.map(({ name }, at) => html`<option value=${at}>${name}</option>`)}
    </select></label>
    <p>In most models' maps, bright is near. In a render's or a sensor's distances, it is far.</p>`;
  const answer = await ask("Is this a depth map?", content, { action: "Add", cancel: "Leave it out" });
  return answer && { photo: photos[Number(answer.get("photo"))], white: String(answer.get("white")) };
}

/**
 * Each photo with its depth map. A map that comes with no photo may be `depthOf` one of the scene's.
 *
 * @param {File[]} files
 * @param {string[]} layers The ids of the scene's images.
 * @returns {Promise<import("./layers.js").Addition[]>}
 */
export async function paired(files, layers) {
  /** @type {Map<File, import("./layers.js").Addition>} */
  const additions = new Map(files.map((file) => [file, { file }]));
  const given = files.filter((file) => !looksLikeDepth(file)).map((file) => ({ name: file.name, file }));
  /** @type {Set<Photo>} */
  const free = new Set(given.length ? given : layers.map((name) => ({ name })));
  for (const file of files.filter(looksLikeDepth)) {
    if (!free.size) break;
    const answer = await askAboutDepth(
      file,
      [...free].sort((a, b) => kinship(b, file) - kinship(a, file)),
    );
    if (answer?.white !== "") additions.delete(file);
    if (!answer?.white) continue;
    const { photo, white } = answer;
    free.delete(photo);
    if (photo.file) additions.set(photo.file, { file: photo.file, depth: { file, white } });
    else additions.set(file, { file, depthOf: { layer: photo.name, white } });
  }
  return [...additions.values()];
}
