// Saving the scene as a file, and copying it as code.

import { requireWholeRow } from "../data/tables.js";
import { html } from "../lit.js";
import { notify } from "../notices.js";
import { look } from "../scene/looking.js";
import { requireStored, settle } from "../scene/sessions.js";
import { request, scenePath } from "../service/http.js";
import { doc, session } from "../state.js";
import { inTurn } from "../turns.js";
import { ask } from "../widgets.js";
import { formatField } from "./formats.js";
import { copy, save } from "./saving.js";
import { asCurl, asPython, hasRow } from "./snippets.js";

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

/** @type {(title: string, kind: "stills" | "animations", time: number | null) => Promise<void>} */
async function exportPicture(title, kind, time) {
  requireWholeRow(session());
  const sizeAt = (/** @type {number} */ scale) =>
    `${Math.round(doc().width * scale)} × ${Math.round(doc().height * scale)}`;
  const content = html`
    <div class="pair">
      ${await formatField(kind)}
      <label>Size <select name="scale">
        ${SCALES.map((by) => html`<option value=${by} ?selected=${by === 1}>${by}×, ${sizeAt(by)}</option>`)}
      </select></label>
    </div>`;
  const answer = await ask(title, content, { action: "Download" });
  if (answer) await downloadPicture({ ...Object.fromEntries(answer), time });
}

const exportImage = () => exportPicture("Export an image", "stills", doc().view.time);

export const exportAnimation = () => exportPicture("Export an animation", "animations", null);

async function exportJson() {
  const open = await latest();
  save(open, `${JSON.stringify(open.doc.scene, null, 2)}\n`, "json");
}

/** @type {(language: string, write: (doc: Doc) => string) => Promise<void>} */
async function copyAs(language, write) {
  const open = await latest();
  requireWholeRow(open);
  if (hasRow(open.doc)) await requireStored(open);
  await copy(write(open.doc), `as ${language}`);
}

/** @type {[label: string, detail: string, run: () => Promise<void>][]} */
export const EXPORTS = [
  ["Image…", "The picture as it is shown", exportImage],
  ["Animation…", "Every frame, as one file", exportAnimation],
  ["Scene JSON", "Names its files by asset id", exportJson],
  ["Scene zip", "The JSON with its files", () => downloadLayers("zip")],
  ["OpenRaster", "Layers for Krita and GIMP", () => downloadLayers("ora")],
  ["Copy as curl", "Draws this picture from a shell", () => copyAs("curl", asCurl)],
  ["Copy as Python", "Draws this picture with the client", () => copyAs("Python", asPython)],
];
