// What a template gives: its sizes, and links.

import { formatField } from "../files/formats.js";
import { copy } from "../files/saving.js";
import { html } from "../lit.js";
import { recall, remember } from "../preferences.js";
import { requireStored } from "../scene/sessions.js";
import { requestJson, scenePath } from "../service/http.js";
import { ask } from "../widgets.js";
import { requireWholeRow } from "./tables.js";

const USUAL_SIZES = {
  "1080x1080": "Square post",
  "1080x1350": "Portrait post",
  "1080x1920": "Story",
  "1200x630": "Link preview",
};

/** @param {Session} session */
export const ownSizeOf = ({ doc: { scene } }) => `${scene.width}x${scene.height}`;

/**
 * The canvas's own, and then those that were added in this browser.
 *
 * @type {(session: Session) => string[]}
 */
export const sizesOf = (session) => [
  ...new Set([
    ownSizeOf(session),
    ...Object.keys(session.doc.scene.sizes ?? {}),
    ...recall(`sizes/${session.id}`, []),
  ]),
];

/** @type {(session: Session, size: string) => void} */
export const showSize = (session, size) => session.show({ size: size === ownSizeOf(session) ? null : size });

/** @param {Session} session */
export async function addSize(session) {
  const usual = Object.entries(USUAL_SIZES).filter(([size]) => !sizesOf(session).includes(size));
  const [width, height] = (usual[0]?.[0] ?? ownSizeOf(session)).split("x");
  /** @param {{target: HTMLSelectElement}} event */
  const fill = ({ target: { form, value } }) => {
    if (form) [form.width.value, form.height.value] = value.split("x");
  };
  const content = html`
    <label ?hidden=${!usual.length}>Usual sizes <select @change=${fill}>
      ${usual.map(([size, name]) => html`<option value=${size}>${name}</option>`)}
    </select></label>
    <div class="pair">
      <label>Width <input name="width" type="number" min="1" required value=${width}></label>
      <label>Height <input name="height" type="number" min="1" required value=${height}></label>
    </div>
    <p>Pins, percentages, rows and columns follow the size. Other layers stay where they are.</p>`;
  const answer = await ask("Add a size", content, { action: "Add" });
  if (!answer) return;
  const size = `${Number(answer.get("width"))}x${Number(answer.get("height"))}`;
  remember(`sizes/${session.id}`, [...recall(`sizes/${session.id}`, []), size]);
  showSize(session, size);
}

/** @type {(session: Session, size: string) => void} */
export function removeSize(session, size) {
  remember(
    `sizes/${session.id}`,
    recall(`sizes/${session.id}`, []).filter((/** @type {string} */ other) => other !== size),
  );
  session.show({ size: null });
}

/** A link to the row and size on show. @param {Session} session */
export async function copyLink(session) {
  requireWholeRow(session);
  const content = html`
    <p>Anyone who has the link can fetch this picture, with no key.</p>
    <div class="pair">
      ${await formatField("stills")}
      <label>It shows <select name="follow">
        <option value="">The scene as it is now</option>
        <option value="yes">Later edits too</option>
      </select></label>
    </div>`;
  const answer = await ask("Copy a signed link", content, { action: "Copy" });
  if (!answer) return;
  await requireStored(session);
  const { overrides, data, size, time } = session.doc.view;
  const json = {
    overrides,
    data,
    size,
    time,
    format: answer.get("format"),
    follow: Boolean(answer.get("follow")),
  };
  const { path } = await requestJson("POST", scenePath(session.id, "links"), { json });
  await copy(location.origin + path, "the link");
}
