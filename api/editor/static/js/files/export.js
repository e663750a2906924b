// Saving the scene as a file, and copying it as code.

import { html } from "../lit.js";
import { notify } from "../notices.js";
import { request, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { doc, session } from "../state.js";
import { pause } from "../tasks.js";
import { inTurn } from "../turns.js";
import { ask } from "../widgets.js";
import { asCurl, asPython } from "./snippets.js";

const FORMATS = { png: "PNG", jpeg: "JPEG", webp: "WebP", avif: "AVIF" };
const SCALES = [0.5, 1, 2, 3];
/** A browser reads the file some time after the click. */
const KEEP_MS = 60_000;

/** Ids begin with the time, so it is their ends that differ. @type {(scene: Session, file: BlobPart, suffix: string) => void} */
function save({ id }, file, suffix) {
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: `scene-${id.slice(-6)}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/** The open scene, once this page and the service have the same version of it or cannot come to. */
async function settled() {
  const open = await inTurn(session);
  const { outbox } = open;
  outbox.send();
  while (outbox.edits.length && !outbox.trouble && !outbox.isGone) await pause(50);
  await outbox.refresh();
  return open;
}

/** @type {(route: string, query: Fields) => Promise<void>} */
async function download(route, query) {
  const notice = notify({ text: "Exporting…", lasting: true });
  try {
    const open = await settled();
    if (!open.isStored) throw new Problem("This export needs the service. Scene JSON does not.");
    const { body } = await request("GET", scenePath(open.id, route), { query, patience: Infinity });
    save(open, body, query.format);
  } finally {
    notice.dismiss();
  }
}

async function exportImage() {
  const sizeAt = (/** @type {number} */ scale) =>
    `${Math.round(doc().width * scale)} × ${Math.round(doc().height * scale)}`;
  const content = html`
    <div class="pair">
      <label>Format <select name="format">
        ${Object.entries(FORMATS).map(([value, name]) => html`<option value=${value}>${name}</option>`)}
      </select></label>
      <label>Size <select name="scale">
        ${SCALES.map((by) => html`<option value=${by} ?selected=${by === 1}>${by}×, ${sizeAt(by)}</option>`)}
      </select></label>
    </div>`;
  const answer = await ask("Export an image", content, { action: "Download" });
  if (answer) await download("image", Object.fromEntries(answer));
}

async function exportJson() {
  const open = await settled();
  save(open, `${JSON.stringify(open.doc.scene, null, 2)}\n`, "json");
}

/** @type {(language: string, write: (scene: Scene) => string) => Promise<void>} */
async function copyAs(language, write) {
  const code = write((await settled()).doc.scene);
  // A page that is served over plain HTTP from another machine has no clipboard.
  if (isSecureContext) {
    await navigator.clipboard.writeText(code);
    notify({ text: `Copied as ${language}.` });
  } else {
    const content = html`<textarea class="code" aria-label="Code" readonly .value=${code}
      @focus=${(/** @type {{target: HTMLTextAreaElement}} */ { target }) => target.select()}></textarea>`;
    await ask(`Copy as ${language}`, content, { cancel: "Close" });
  }
}

/** @type {[label: string, detail: string, run: () => Promise<void>][]} */
export const EXPORTS = [
  ["Image…", "PNG, JPEG, WebP or AVIF", exportImage],
  ["Scene JSON", "Names its files by asset id", exportJson],
  ["Scene zip", "The JSON with its files", () => download("export", { format: "zip" })],
  ["OpenRaster", "Layers for Krita and GIMP", () => download("export", { format: "ora" })],
  ["Copy as curl", "Draws this scene from a shell", () => copyAs("curl", asCurl)],
  ["Copy as Python", "Draws this scene with the client", () => copyAs("Python", asPython)],
];
