// A table whose rows fill the open scene. The service reads it as for a batch, and does not store it.

import { upload } from "../files/upload.js";
import { settle } from "../scene/sessions.js";
import { requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, update, watch } from "../state.js";
import { newestOnly } from "../tasks.js";

export const TABLE = /\.(csv|tsv|jsonl|xlsx|ods)$/i;
const FILE_FIELDS = new Set(["image", "font", "map"]);
const NEEDS_NO_UPLOAD = /^(sha256|https?|data):/i;
const EMBEDDED = /(?<=")data:application\/octet-stream;base64,[^"\\]*/g;

/** @typedef {{row: number, name: string, overrides: Fields, data: Fields | null, problem: string | null}} Row */

/** @param {string} path */
const nameOf = (path) => path.replace(/.*[/\\]/, "").toLowerCase();

/** Columns go by the layers' ids and the variables. @param {Session} session */
const idsOf = ({ doc }) => JSON.stringify([[...doc.layers.keys()].sort(), doc.scene.data]);

/**
 * The pictures in a workbook's cells are uploaded, as a link or a request for all rows could not hold them.
 *
 * @param {Row[]} rows
 * @returns {Promise<Row[]>}
 */
async function withAssets(rows) {
  const [text, ids] = [JSON.stringify(rows), new Map()];
  for (const url of new Set(text.match(EMBEDDED))) {
    // One that is refused stays as it is, and fails only its rows.
    const asset = await requestJson("POST", "/v1/assets/from-url", { json: { url } }).catch(() => null);
    ids.set(url, asset?.id ?? url);
  }
  return JSON.parse(text.replace(EMBEDDED, (url) => ids.get(url)));
}

export class Table {
  /** @type {Row[]} */
  rows = [];
  /** The columns and sheets that fill nothing. @type {string[]} */
  ignored = [];
  /** How many of the rows their sheet hides. */
  hidden = 0;
  /** Why it cannot be read. */
  problem = "";
  /** The row on show, or -1 for the template itself. */
  index = 0;
  /** Assets by the names of the files that were dropped for the rows. @type {Map<string, string>} */
  #assets = new Map();
  #readFor = "";

  constructor(/** @type {Session} */ session, /** @type {File} */ file) {
    this.session = session;
    this.file = file;
  }

  /** Reads it, again if the layers have other ids than last time. */
  read = newestOnly(async () => {
    if (this.#readFor === idsOf(this.session)) return;
    await settle(this.session);
    this.#readFor = idsOf(this.session);
    const file = new FormData();
    file.append("file", this.file);
    try {
      const { rows, ...remarks } = await requestJson("POST", scenePath(this.session.id, "rows"), { file });
      Object.assign(this, { rows: await withAssets(rows), ...remarks, problem: "" });
    } catch (error) {
      const { message, isPassing } = Problem.caught(error);
      Object.assign(this, { rows: [], ignored: [], hidden: 0, problem: message });
      if (isPassing) this.#readFor = "";
    }
    this.show(Math.min(this.index, Math.max(0, this.rows.length - 1)));
  });

  /** @param {number} index */
  show(index) {
    this.index = index;
    const row = this.rows[index];
    this.session.show({ overrides: row ? this.variant(row).overrides : {}, data: row?.data ?? null });
    update({ tables: new Map(state.tables) });
  }

  /**
   * A row with assets in place of its files' names. Files that have not been given are left out, and listed.
   *
   * @param {Row} row
   */
  variant({ overrides, problem }) {
    /** @type {string[]} */
    const missing = [];
    const resolved = JSON.parse(JSON.stringify(overrides ?? {}), (key, value) => {
      if (!FILE_FIELDS.has(key) || typeof value !== "string" || NEEDS_NO_UPLOAD.test(value)) return value;
      if (!this.#assets.has(nameOf(value))) missing.push(nameOf(value));
      return this.#assets.get(nameOf(value));
    });
    const lack = missing.length
      ? `It needs ${missing.join(" and ")}. Drop the table's files here too.`
      : null;
    return { overrides: resolved, missing, problem: problem ?? lack };
  }

  /** @param {File} file */
  needs(file) {
    return this.rows.some((row) => this.variant(row).missing.includes(nameOf(file.name)));
  }

  /** @param {File} file */
  async supply(file) {
    this.#assets.set(nameOf(file.name), (await upload(file)).id);
    this.show(this.index);
  }
}

/** @type {(session: Session | null, file: File) => Promise<void>} */
export async function openTable(session, file) {
  if (!session) throw new Problem("Open the scene that it should fill first.");
  // A copy, since a browser refuses to read a file again that has been saved meanwhile.
  const table = new Table(session, new File([await file.arrayBuffer()], file.name));
  update({ tables: new Map(state.tables).set(session, table), drawer: "data", tab: "data" });
  await table.read();
}

/** @param {Session} session */
export function closeTable(session) {
  update({ tables: new Map([...state.tables].filter(([other]) => other !== session)) });
  session.show({ overrides: {}, data: null });
}

export function mountTables() {
  watch(["doc"], () => state.session && state.tables.get(state.session)?.read());
}
