// What becomes of files that are dropped, pasted or chosen. That follows from where they are given and what comes
// with them. Where it is in doubt, the user says.

import { giveToRows, isTable } from "../data/tables.js";
import { isInField } from "../keys.js";
import { html } from "../lit.js";
import { notify } from "../notices.js";
import { stagePoint, toCanvas } from "../stage/camera.js";
import { state } from "../state.js";
import { ask, chooseFiles, element } from "../widgets.js";
import { dropped, givenAs, isInFolder } from "./given.js";
import { addLayers, resumeLayers } from "./layers.js";
import { importScene, isScene } from "./scenes.js";
import { blame } from "./upload.js";

/** @typedef {import("./given.js").Given} Given */

/**
 * @param {Session | null} target The scene that was open.
 * @param {Given[]} given
 * @param {{isDrop?: boolean, point?: Point}} [how] `point` is where on the canvas.
 */
async function addFiles(target, given, { isDrop, point } = {}) {
  const areScenes = await Promise.all(given.map(isScene));
  const [scenes, others] = [true, false].map((kind) => given.filter((_, at) => areScenes[at] === kind));
  if (scenes.length) return openScenes(scenes, others);
  if (given.some((each) => isInFolder(each) || isTable(each))) return giveToRows(target, given);
  const files = target && state.tables.get(target)?.files;
  const isInDoubt = files?.names.size && given.length && (isDrop || files.namesAny(given));
  const purpose = isInDoubt ? await askPurpose(given) : "layers";
  if (purpose === "rows") await giveToRows(target, given);
  else if (purpose)
    await addLayers(
      target,
      given.map(({ file }) => file),
      point,
    );
}

export const chooseAndAdd = async () =>
  addFiles(state.session, givenAs(await chooseFiles({ multiple: true })));

/**
 * What comes with a scene is for that scene, and never for the open one.
 *
 * @type {(scenes: Given[], others: Given[]) => Promise<void>}
 */
async function openScenes(scenes, others) {
  let [opened, unused] = [/** @type {Session | null} */ (null), others];
  for (const { file } of scenes) {
    const result = await importScene(file, others).catch((error) => blame(file, error));
    opened = result?.session ?? opened;
    unused = unused.filter((other) => !result?.used.includes(other));
  }
  if (opened && others.some(isTable)) await giveToRows(opened, others);
  else if (unused.length) {
    const subject = unused[0].path + (unused.length > 1 ? ` and ${unused.length - 1} more` : "");
    notify({
      subject,
      text: "came with a scene, and did not become part of it.",
      failed: true,
      lasting: true,
    });
  }
}

/** @param {Given[]} given */
async function askPurpose(given) {
  const content = html`
    <div class="purposes">
      <button name="purpose" value="rows">For the rows <small>The table's cells name them</small></button>
      <button name="purpose" value="layers">As layers <small>They show in every row's picture</small></button>
    </div>`;
  const title =
    given.length > 1 ? `What are these ${given.length} files for?` : `What is ${given[0].path} for?`;
  return (await ask(title, content))?.get("purpose");
}

/** @type {(event: Event, id: string) => boolean} */
const isOver = ({ target }, id) => element(id).contains(/** @type {Node} */ (target));

/** @param {DragEvent} event */
async function drop(event) {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  const [point, { doc, session }, isForRows] = [toCanvas(stagePoint(event)), state, isOver(event, "data")];
  const isOnCanvas =
    doc && isOver(event, "stage") && Math.min(...point) >= 0 && point[0] < doc.width && point[1] < doc.height;
  const given = await dropped(event.dataTransfer);
  if (!given.length) notify({ text: "That folder holds no files.", failed: true });
  else if (isForRows) await giveToRows(session, given);
  else await addFiles(session, given, { isDrop: true, point: isOnCanvas ? point : undefined });
}

export function mountDrops() {
  /** @param {DragEvent | null} event */
  const showTarget = (event) => {
    const isForRows = event !== null && isOver(event, "data");
    element("data").classList.toggle("taking", isForRows);
    document.body.classList.toggle("dropping", event !== null && !isForRows);
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    showTarget(event);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || showTarget(null));
  addEventListener("drop", (event) => {
    showTarget(null);
    drop(event);
  });
  addEventListener("paste", (event) => {
    if (!isInField(event)) addFiles(state.session, givenAs(event.clipboardData?.files ?? []));
  });
  resumeLayers();
}
