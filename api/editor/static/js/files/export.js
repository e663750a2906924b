// Saving the scene as a file, and copying it as code. Each waits for the edits before it.

import { html } from "../lit.js";
import { confirmDone, notify } from "../notices.js";
import { request, scenePath } from "../service/http.js";
import { doc } from "../state.js";
import { inTurn } from "../tasks.js";
import { ask } from "../widgets.js";
import { asCurl, asPython } from "./snippets.js";

const FORMATS = { png: "PNG", jpeg: "JPEG", webp: "WebP", avif: "AVIF" };
const SCALES = [0.5, 1, 2, 3];
/** A browser reads the file some time after the click. */
const KEEP_MS = 60_000;

/** @type {(file: Blob, suffix: string) => void} */
function save(file, suffix) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), {
    href,
    download: `scene-${doc().id.slice(0, 8)}.${suffix}`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/** @type {(route: string, query: Fields) => Promise<void>} */
async function download(route, query) {
  const { id } = await inTurn(doc);
  const notice = notify({ text: "Exporting…" });
  const response = await request("GET", scenePath(id, route), { query }).finally(notice.dismiss);
  save(await response.blob(), query.format);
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
  const { scene } = await inTurn(doc);
  save(new Blob([`${JSON.stringify(scene, null, 2)}\n`], { type: "application/json" }), "json");
}

/** @type {(language: string, write: (scene: Scene) => string) => Promise<void>} */
async function copyAs(language, write) {
  const code = write((await inTurn(doc)).scene);
  // A page that is served over plain HTTP from another machine has no clipboard.
  if (isSecureContext) {
    await navigator.clipboard.writeText(code);
    confirmDone(`Copied as ${language}.`);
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
