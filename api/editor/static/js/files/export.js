// Saving the scene as a file, and copying it as code.

import { html } from "../lit.js";
import { notify } from "../notices.js";
import { look } from "../scene/looking.js";
import { requireStored, settle } from "../scene/sessions.js";
import { request, scenePath } from "../service/http.js";
import { doc, session } from "../state.js";
import { inTurn } from "../turns.js";
import { ask } from "../widgets.js";
import { copy, save } from "./saving.js";
import { asCurl, asPython } from "./snippets.js";

const FORMATS = { png: "PNG", jpeg: "JPEG", webp: "WebP", avif: "AVIF", tiff: "TIFF", pdf: "PDF" };
const ANIMATIONS = { gif: "GIF", mp4: "MP4", webm: "WebM", webp: "WebP", avif: "AVIF" };
const SCALES = [0.25, 0.5, 1, 2, 3];

/** The open scene, after the commands before this one and with what others have stored. */
async function latest() {
  const open = await inTurn(session);
  await settle(open);
  return open;
}

/** @type {(suffix: string, make: (open: Session) => Promise<Reply>) => Promise<void>} */
async function download(suffix, make) {
  const notice = notify({ text: "Exporting…", lasting: true });
  try {
    const open = await latest();
    save(open, (await make(open)).body, suffix);
  } finally {
    notice.dismiss();
  }
}

/** With the row, the size and the moment that are on show. @param {Fields} query */
const downloadPicture = (query) =>
  download(query.format, (open) => look(open, "image", { query, patience: Infinity }));

/** @param {string} format */
const downloadLayers = (format) =>
  download(format, async (open) => {
    await requireStored(open);
    return request("GET", scenePath(open.id, "export"), { query: { format }, patience: Infinity });
  });

/** @type {(title: string, formats: Record<string, string>, time: number | null) => Promise<void>} */
async function exportPicture(title, formats, time) {
  const sizeAt = (/** @type {number} */ scale) =>
    `${Math.round(doc().width * scale)} × ${Math.round(doc().height * scale)}`;
  const content = html`
    <div class="pair">
      <label>Format <select name="format">
        ${Object.entries(formats).map(([value, name]) => html`<option value=${value}>${name}</option>`)}
      </select></label>
      <label>Size <select name="scale">
        ${SCALES.map((by) => html`<option value=${by} ?selected=${by === 1}>${by}×, ${sizeAt(by)}</option>`)}
      </select></label>
    </div>`;
  const answer = await ask(title, content, { action: "Download" });
  if (answer) await downloadPicture({ ...Object.fromEntries(answer), time });
}

const exportImage = () => exportPicture("Export an image", FORMATS, doc().view.time);

export const exportAnimation = () => exportPicture("Export an animation", ANIMATIONS, null);

async function exportJson() {
  const open = await latest();
  save(open, `${JSON.stringify(open.doc.scene, null, 2)}\n`, "json");
}

/** @type {(language: string, write: (scene: Scene) => string) => Promise<void>} */
const copyAs = async (language, write) => copy(write((await latest()).doc.scene), `as ${language}`);

/** @type {[label: string, detail: string, run: () => Promise<void>][]} */
export const EXPORTS = [
  ["Image…", "PNG, JPEG, WebP, AVIF, TIFF or PDF", exportImage],
  ["Animation…", "GIF, MP4, WebM, WebP or AVIF", exportAnimation],
  ["Scene JSON", "Names its files by asset id", exportJson],
  ["Scene zip", "The JSON with its files", () => downloadLayers("zip")],
  ["OpenRaster", "Layers for Krita and GIMP", () => downloadLayers("ora")],
  ["Copy as curl", "Draws this scene from a shell", () => copyAs("curl", asCurl)],
  ["Copy as Python", "Draws this scene with the client", () => copyAs("Python", asPython)],
];
