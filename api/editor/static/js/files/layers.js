// Images, videos and fonts become layers.

import { create } from "../navigation.js";
import { notify } from "../notices.js";
import { addImage, addText } from "../scene/commands.js";
import { plus } from "../scene/geometry.js";
import { sessionOf } from "../scene/sessions.js";
import { finder } from "../scene/tree.js";
import { persist } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { paired } from "./depth.js";
import { stemOf } from "./given.js";
import { blame, storeOnShow } from "./upload.js";
import { keep, takeWaiting } from "./waiting.js";

/** Files dropped together fan out by this much, so that each can be seen. */
const FAN = 24;

/**
 * @typedef {object} Addition
 * @property {File} file
 * @property {Point} [point]
 * @property {{file: File, white: string}} [depth] Its depth map.
 * @property {{layer: string, white: string}} [depthOf] It is a depth map itself, and makes no layer.
 */

/**
 * @param {Session | null} target The scene that they are for, whichever is open when they have arrived.
 * @param {File[]} files
 * @param {Point} [point] Where on the canvas they were dropped.
 */
export async function addLayers(target, files, point) {
  const images = [...(target?.doc.layers.values() ?? [])].filter(({ image }) => image).map(({ id }) => id);
  const queue = (await paired(files, images)).map((each, index) => {
    const addition = { ...each, point: point && plus(point, [index * FAN, index * FAN]) };
    return { addition, release: keep({ ...addition, layer: { scene: target?.id } }) };
  });
  for (const { addition, release } of queue) {
    try {
      const adding = addLayer(target, addition);
      target = await (target?.expecting(adding) ?? adding);
    } catch (error) {
      blame(addition.file, error);
    }
    release();
  }
}

/** With no scene, it starts one. @type {(target: Session | null, addition: Addition) => Promise<Session>} */
async function addLayer(target, { file, point, depth, depthOf }) {
  const photo = depthOf && target?.reference(depthOf.layer);
  const asset = await storeOnShow(file);
  if (photo && target) {
    target.edit((scene) => {
      finder(scene)(photo.id).layer.depth = { map: asset.id, white: depthOf.white };
    });
    return target;
  }
  if (!asset.width && !asset.media_type.startsWith("font/"))
    throw new Problem("It is not an image, a video or a font.");
  const map = depth && (await storeOnShow(depth.file).catch((error) => blame(depth.file, error)));
  target ??= await create({
    json: { width: asset.width ?? 1200, height: asset.height ?? 630 },
    query: { name: stemOf(file) },
  });
  const isFirst = asset.width && !target.name && !target.doc.layers.size;
  if (isFirst) target.rename(stemOf(file));
  const own = asset.depth ? "embedded" : undefined;
  if (asset.width)
    addImage(target, stemOf(file), asset, point, map ? { map: map.id, white: depth.white } : own);
  else addText(target, { font: asset.id });
  return target;
}

/** Goes on with the files that were on their way when an earlier page closed. */
export async function resumeLayers() {
  for (const { waiting, release } of await takeWaiting()) {
    const [subject, scene] = [waiting?.file.name ?? "A file", waiting?.layer?.scene];
    try {
      if (!waiting?.layer) throw new Problem("Give it again.");
      const target = scene ? await persist(() => sessionOf(scene)) : null;
      const adding = addLayer(target, waiting);
      await (target?.expecting(adding) ?? adding);
    } catch (error) {
      const text = `had not arrived when the page closed. ${Problem.caught(error).message}`;
      notify({ subject, text, failed: true, lasting: true });
    }
    release();
  }
}
