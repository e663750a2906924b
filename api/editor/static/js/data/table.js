// A table whose rows fill a scene. The service reads it as for a batch, and does not store it.

import { shelve } from "../files/shelf.js";
import { keep } from "../files/waiting.js";
import { same } from "../scene/edits.js";
import { kindOf, walk } from "../scene/tree.js";
import { persist, requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, update } from "../state.js";
import { line } from "../tasks.js";
import { RowFiles } from "./rowfiles.js";

const EMBEDDED = /(?<=")data:application\/octet-stream;base64,[^"\\]*/g;
/** Shown for an image that a row lacks, so that the template's own never passes for it. */
const NO_IMAGE = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="1200" viewBox="0 0 24 24">
    <path d="M0 0h24v24H0z" fill="#dadae2"/>
    <path d="M8 8h8v8H8l8-8M8 16V8l8 8" fill="none" stroke="#63627a" stroke-width=".4"/></svg>`,
)}`;
/** The service's refusal of a table that is sound, but that the scene does not draw on yet. */
const UNUSED = /^No column names/;
const FONT = /\.([ot]t[fc]|woff2?)$/i;

/**
 * @typedef {object} Row
 * @property {number} row As a spreadsheet shows it.
 * @property {string} name
 * @property {Fields} overrides
 * @property {Fields | null} data
 * @property {{name: string, at: string[] | null}[]} files
 * @property {string | null} problem
 */

/** What the meaning of columns depends on. @param {Session} session */
function termsOf({ outbox }) {
  const { layers, data } = outbox.stored.scene;
  const terms = walk(layers).map((layer) =>
    JSON.stringify([layer.id, kindOf(layer), layer.bind, layer.repeat, layer.visible]),
  );
  return JSON.stringify([terms.sort(), data]);
}

/**
 * The pictures in a workbook's cells are uploaded, as a link or a request for each frame could not hold them.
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
  /** There is none while only images have been given. @type {File | null} */
  file = null;
  files = new RowFiles(() => this.show(this.index));
  /** @type {Row[]} */
  rows = [];
  /** The columns and sheets that fill nothing. @type {string[]} */
  ignored = [];
  /** How many of the rows their sheet hides. */
  hidden = 0;
  /** Why it cannot be read. */
  problem = "";
  /** The row on show, or -1 for the template itself. */
  index = -1;
  #readFor = "";
  #inOrder = line();

  constructor(/** @type {Session} */ session) {
    this.session = session;
  }

  /** @returns {Row | undefined} */
  get row() {
    return this.rows[this.index];
  }

  get isUnused() {
    return UNUSED.test(this.problem);
  }

  /** One that cannot be read is refused, unless there are no rows to lose. @param {File} file */
  open(file) {
    if (!this.rows.length) this.file = file;
    this.#keep();
    const release = this.file === file ? undefined : keep({ file });
    return this.#inOrder(async () => {
      const reading = await this.#read(file);
      if (reading.problem && this.rows.length) throw new Problem(reading.problem);
      this.file = file;
      this.#adopt(reading, 0);
    }).finally(release);
  }

  /** Reads it again if the columns may mean something else now. */
  refresh() {
    this.#inOrder(async () => {
      if (this.file && this.#readFor !== termsOf(this.session)) this.#adopt(await this.#read(this.file));
    });
  }

  /** @param {import("../files/given.js").Given[]} given */
  supply(given) {
    this.files.add(given);
    this.#upload();
  }

  /** @param {number} index */
  show(index) {
    this.index = index;
    if (state.tables.get(this.session) !== this) return;
    const { overrides, data } = this.row ? this.variant(this.row) : { overrides: {}, data: null };
    const { view } = this.session.doc;
    if (!same([overrides, data], [view.overrides, view.data])) this.session.show({ overrides, data });
    update({ tables: new Map(state.tables) });
  }

  /** A row with assets in place of its files' names. @param {Row} row */
  variant(row) {
    const values = structuredClone({ overrides: row.overrides, data: row.data });
    for (const { name, at } of row.files) {
      if (!at) continue;
      const holder = at.slice(0, -1).reduce((part, step) => part[step], /** @type {Json} */ (values));
      holder[at[at.length - 1]] = this.files.find(name).id ?? (FONT.test(name) ? null : NO_IMAGE);
    }
    return values;
  }

  /** Why it has no picture, as far as that is known without drawing it. @param {Row} row */
  problemOf({ problem, files }) {
    const causes = new Set(files.flatMap(({ name }) => this.files.find(name).cause ?? []));
    return problem ?? [...causes].join(" ");
  }

  /** @param {File} table */
  async #read(table) {
    const file = new FormData();
    file.append("file", table);
    let terms = "";
    const attempt = () => {
      terms = termsOf(this.session);
      return requestJson("POST", scenePath(this.session.id, "rows"), { file });
    };
    try {
      const { rows, ignored, hidden } = await persist(attempt, ({ message }) => {
        this.problem = `${message} The table will be read when it is back.`;
        this.show(this.index);
      });
      return { terms, rows: await withAssets(rows), ignored, hidden, problem: "" };
    } catch (error) {
      return { terms, rows: [], ignored: [], hidden: 0, problem: Problem.caught(error).message };
    } finally {
      this.problem = "";
      update({ tables: new Map(state.tables) });
    }
  }

  /** @type {(reading: {terms: string, rows: Row[]}, index?: number) => void} */
  #adopt({ terms, ...reading }, index = this.index) {
    Object.assign(this, reading);
    this.#readFor = terms;
    this.index = Math.min(index, Math.max(0, this.rows.length - 1));
    this.files.need(new Set(this.rows.flatMap(({ files }) => files.map(({ name }) => name))));
    this.#upload();
  }

  async #upload() {
    this.show(this.index);
    this.#keep();
    await this.session.expecting(this.files.upload());
    this.#keep();
  }

  #keep() {
    if (state.tables.get(this.session) === this)
      shelve(`table/${this.session.id}`, { file: this.file, files: this.files.all });
  }
}
