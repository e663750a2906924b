// A file that looks like a depth map. Only its maker knows whether it is one, and which way round.

import { html } from "../lit.js";
import { ask } from "../widgets.js";
import { stemOf } from "./given.js";

const LIKE_DEPTH = /(?<![a-z])(depth(map)?|disparity)(?![a-z])|\.(np[yz]|pfm)$/i;

/** @typedef {{file: File, white: string}} DepthFile */

/** How many letters their names begin with alike. @type {(a: File, b: File) => number} */
const kinship = (a, b) => `${stemOf(a)}\0`.split("").findIndex((letter, at) => letter !== b.name[at]);

/** @param {File} file */
const looksLikeDepth = ({ name }) => LIKE_DEPTH.test(name);

/**
 * @param {File} file
 * @param {string[]} photos The likeliest first.
 * @returns {Promise<{photo: number, white: string} | null>} With no `white`, it is a picture after all.
 */
async function askAboutDepth(file, photos) {
  const content = html`
    <label>${file.name} is <select name="white">
      <option value="near">A depth map: bright is near</option>
      <option value="far">A depth map: bright is far</option>
      <option value="">A picture, for a layer of its own</option>
    </select></label>
    <label>Its photo <select name="photo">
      ${photos.map((name, at) => html`<option value=${at}>${name}</option>`)}
    </select></label>
    <p>In most models' maps, bright is near. In a render's or a sensor's distances, it is far.</p>`;
  const answer = await ask("Is this a depth map?", content, { action: "Add", cancel: "Leave it out" });
  return answer && { photo: Number(answer.get("photo")), white: String(answer.get("white")) };
}

/**
 * The files that are to be layers, each photo with its depth map.
 *
 * @param {File[]} files
 * @returns {Promise<{file: File, depth?: DepthFile}[]>}
 */
export async function paired(files) {
  const photos = files.filter((file) => !looksLikeDepth(file));
  /** @type {Map<File, DepthFile>} */
  const depths = new Map();
  const maps = new Set();
  for (const file of files.filter(looksLikeDepth)) {
    const free = photos.filter((one) => !depths.has(one)).sort((a, b) => kinship(b, file) - kinship(a, file));
    if (!free.length) break;
    const answer = await askAboutDepth(
      file,
      free.map(({ name }) => name),
    );
    if (answer?.white) depths.set(free[answer.photo], { file, white: answer.white });
    if (answer?.white !== "") maps.add(file);
  }
  return files.filter((file) => !maps.has(file)).map((file) => ({ file, depth: depths.get(file) }));
}
