// Files that are dropped, pasted or chosen. Images and fonts become layers; layered files open as new scenes.

import { openTable, TABLE } from "../data/table.js";
import { isInField } from "../keys.js";
import { html } from "../lit.js";
import { create } from "../navigation.js";
import { notify } from "../notices.js";
import { addImage, addText } from "../scene/commands.js";
import { plus } from "../scene/geometry.js";
import { Problem } from "../service/problem.js";
import { stagePoint, toCanvas } from "../stage/camera.js";
import { state } from "../state.js";
import { ask, chooseFiles, element } from "../widgets.js";
import { sending, upload } from "./upload.js";

const WHOLE_SCENE = /\.(psd|psb|ora|zip|json)$/i;
/** Files dropped together fan out by this much, so that each can be seen. */
const FAN = 24;
const LONGEST_NAME = 200;

/**
 * A file that fails says why under its own name, and the others go on.
 * @param {Session | null} target The scene that they are for, whichever is open when they have arrived.
 * @param {File[]} files
 * @param {Point} [point] Where on the canvas they were dropped.
 */
async function addFiles(target, files, point) {
  // A table comes first, since it may name the other files.
  const sorted = files.toSorted((a, b) => Number(TABLE.test(b.name)) - Number(TABLE.test(a.name)));
  for (const [index, file] of sorted.entries()) {
    const table = target && state.tables.get(target);
    try {
      if (WHOLE_SCENE.test(file.name)) await importScene(file);
      else if (TABLE.test(file.name)) await openTable(target, file);
      else if (table?.needs(file)) await table.supply(file);
      else {
        const adding = addLayer(target, file, point && plus(point, [index * FAN, index * FAN]));
        target = await (target?.expecting(adding) ?? adding);
      }
    } catch (error) {
      notify({ subject: file.name, text: Problem.caught(error).message, failed: true });
    }
  }
}

export const chooseAndAdd = async () => addFiles(state.session, await chooseFiles({ multiple: true }));

/**
 * With no scene, it starts one.
 *
 * @type {(target: Session | null, file: File, point?: Point) => Promise<Session>}
 */
async function addLayer(target, file, point) {
  const asset = await upload(file);
  if (!asset.width && !asset.media_type.startsWith("font/"))
    throw new Problem("It is not an image or a font.");
  target ??= await create({
    json: { width: asset.width ?? 1200, height: asset.height ?? 630 },
    query: { name: stemOf(file) },
  });
  const isFirst = asset.width && !target.name && !target.doc.layers.size;
  if (isFirst) target.rename(stemOf(file));
  if (asset.width) addImage(target, stemOf(file), asset, point);
  else addText(target, { font: asset.id });
  return target;
}

/** @param {File} file */
const stemOf = ({ name }) => name.replace(/(?<=.)\.\w{1,5}$/, "").slice(0, LONGEST_NAME);

/** @param {File} file */
async function importScene(file) {
  try {
    await sending(file, (call) => create({ ...call, query: { name: stemOf(file) } }));
  } catch (error) {
    /** @type {{layer?: string, feature: string}[] | undefined} */
    const unsupported = Problem.caught(error).document.unsupported;
    if (!unsupported) throw error;
    const content = html`
      <p><strong>${file.name}</strong> uses things that Compositor cannot draw exactly.</p>
      <ul class="unsupported">
        ${unsupported.map(({ layer, feature }) => html`<li><strong>${layer}</strong> ${feature}</li>`)}
      </ul>`;
    if (await ask("Open an approximation?", content, { action: "Open anyway" })) {
      await sending(file, (call) => create({ ...call, query: { name: stemOf(file), approximate: true } }));
    }
  }
}

export function mountDrops() {
  const showTarget = (/** @type {boolean} */ shown) => document.body.classList.toggle("dropping", shown);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
  addEventListener("drop", (event) => {
    showTarget(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    const [point, { doc }] = [toCanvas(stagePoint(event)), state];
    const isOnStage = element("stage").contains(/** @type {Node} */ (event.target));
    const isOnCanvas = doc && Math.min(...point) >= 0 && point[0] < doc.width && point[1] < doc.height;
    addFiles(state.session, [...event.dataTransfer.files], isOnStage && isOnCanvas ? point : undefined);
  });
  addEventListener("paste", (event) => {
    if (!isInField(event)) addFiles(state.session, [...(event.clipboardData?.files ?? [])]);
  });
}
