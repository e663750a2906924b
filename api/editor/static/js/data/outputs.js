// What a template gives: its sizes, every row's pictures, and links.

import { copy, save } from "../files/saving.js";
import { html } from "../lit.js";
import { notify } from "../notices.js";
import { recall, remember } from "../preferences.js";
import { requireStored } from "../scene/sessions.js";
import { request, requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state } from "../state.js";
import { ask } from "../widgets.js";

const USUAL_SIZES = {
  "1080x1080": "Square post",
  "1080x1350": "Portrait post",
  "1080x1920": "Story",
  "1200x630": "Link preview",
};
const FORMATS = { png: "PNG", jpeg: "JPEG", webp: "WebP" };

const formatView = () => html`
  <label>Format <select name="format">
    ${Object.entries(FORMATS).map(([value, name]) => html`<option value=${value}>${name}</option>`)}
  </select></label>`;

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

/** A zip ends with its list of names, and then 22 bytes that hold that list's length. @param {ArrayBuffer} zip */
function problemsIn(zip) {
  const length = new DataView(zip).getUint32(zip.byteLength - 10, true);
  return new TextDecoder().decode(zip.slice(-22 - length)).split(".problem.jsonPK").length - 1;
}

/** Each row at each size, in one zip. @param {Session} session */
export async function downloadAll(session) {
  const [table, sizes] = [state.tables.get(session), sizesOf(session)];
  /** @type {import("./table.js").Row[]} */
  const rows = table?.rows.map((row) => ({ ...row, ...table.variant(row) })) ?? [
    { row: 0, name: session.name ?? "scene", overrides: {}, data: null, problem: null },
  ];
  const { good = [], bad = [] } = Object.groupBy(rows, ({ problem }) => (problem ? "bad" : "good"));
  const variants = good.flatMap(({ name, overrides, data }) =>
    sizes.map((size) => ({ name: sizes.length > 1 ? `${name}-${size}` : name, overrides, data, size })),
  );
  const content = html`
    <p>${variants.length === 1 ? "One picture" : `${variants.length} pictures`}, in a zip.</p>
    <ul class="unsupported" ?hidden=${!bad.length}>
      ${bad.map(({ row, problem }) => html`<li><strong>Row ${row} is left out.</strong> ${problem}</li>`)}
    </ul>
    ${formatView()}`;
  const answer = await ask("Download all", content, { action: variants.length ? "Download" : undefined });
  if (!answer) return;
  const notice = notify({ text: "Drawing…", lasting: true });
  try {
    await requireStored(session);
    const call = {
      query: { ...Object.fromEntries(answer), time: session.doc.view.time },
      json: { variants },
      patience: Infinity,
    };
    const { body } = await request("POST", scenePath(session.id, "variants"), call);
    save(session, body, "zip");
    const failed = problemsIn(body);
    if (failed) {
      const text = `${failed} of the pictures failed. For each, the zip has a .problem.json file that says why.`;
      notify({ text, failed: true });
    }
  } finally {
    notice.dismiss();
  }
}

/** A link to the row and size on show. @param {Session} session */
export async function copyLink(session) {
  const table = state.tables.get(session);
  const problem = table?.rows[table.index] && table.variant(table.rows[table.index]).problem;
  if (problem) throw new Problem(problem);
  const content = html`
    <p>Anyone who has the link can fetch this picture, with no key.</p>
    <div class="pair">
      ${formatView()}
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
