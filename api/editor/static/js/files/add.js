// Files that are dropped, pasted or chosen. Images and fonts become layers; layered files open as new scenes.

import { html } from "../lit.js";
import { create } from "../navigation.js";
import { notify } from "../notices.js";
import { addImage, addText } from "../scene/commands.js";
import { plus } from "../scene/geometry.js";
import { requestJson } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { stagePoint, toCanvas } from "../stage/camera.js";
import { state } from "../state.js";
import { inTurn } from "../tasks.js";
import { ask, chooseFiles, element } from "../widgets.js";

const WHOLE_SCENE = /\.(psd|psb|ora|zip|json)$/i;
/** Files dropped together fan out by this much, so that each can be seen. */
const FAN = 24;

/**
 * Runs `send` with the file's progress on show.
 * @template T
 * @param {File} file
 * @param {(call: import("../service/http.js").Call) => Promise<T>} send
 */
async function sending(file, send) {
  const notice = notify({ subject: file.name, text: "", progress: 0 });
  return send({ file, onProgress: (progress) => notice.revise({ progress }) }).finally(notice.dismiss);
}

/** @param {File} file */
export const upload = (file) => sending(file, (call) => requestJson("POST", "/v1/assets", call));

/**
 * A file that fails says why under its own name, and the others go on.
 * @param {File[]} files
 * @param {Point} [point] Where on the canvas they were dropped.
 */
async function addFiles(files, point) {
  for (const [index, file] of files.entries()) {
    try {
      if (WHOLE_SCENE.test(file.name)) await importScene(file);
      else await addLayer(file, point && plus(point, [index * FAN, index * FAN]));
    } catch (error) {
      notify({ subject: file.name, text: Problem.caught(error).message, failed: true });
    }
  }
}

export const chooseAndAdd = async () => addFiles(await chooseFiles({ multiple: true }));

/** @type {(file: File, point?: Point) => Promise<void>} */
async function addLayer(file, point) {
  const meantFor = state.doc?.id;
  const asset = await upload(file);
  if (state.doc?.id !== meantFor) throw new Problem("It was not added, because another scene was opened.");
  if (!state.doc) await create({ json: { width: asset.width ?? 1200, height: asset.height ?? 630 } });
  const name = file.name.replace(/(?<=.)\.\w{1,5}$/, "");
  await inTurn(() => (asset.width ? addImage(name, asset, point) : addText({ font: asset.id })));
}

/** @param {File} file */
async function importScene(file) {
  try {
    await sending(file, create);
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
      await sending(file, (call) => create({ ...call, query: { approximate: true } }));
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
    addFiles([...event.dataTransfer.files], isOnStage && isOnCanvas ? point : undefined);
  });
  addEventListener("paste", (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches("input, textarea");
    if (!isTyping) addFiles([...(event.clipboardData?.files ?? [])]);
  });
}
