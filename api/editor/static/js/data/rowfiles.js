// The images and fonts that were given for a scene's rows. Only those that a row names are uploaded.

import { match } from "../files/matching.js";
import { sending, store } from "../files/upload.js";
import { Problem } from "../service/problem.js";
import { newestOnly } from "../tasks.js";

/**
 * @typedef {import("../files/given.js").Given} Given
 * @typedef {{path: string, turn: number, file?: File, id?: string, problem?: string}} RowFile
 *   It has its `file` until the service has taken or refused it.
 */

export class RowFiles {
  /** @type {RowFile[]} */
  all = [];
  /** As the rows have them. @type {Set<string>} */
  names = new Set();
  /** @type {Map<string, RowFile | null>} */
  #byName = new Map();
  #onUpload;

  /** @param {() => void} onUpload */
  constructor(onUpload) {
    this.#onUpload = onUpload;
  }

  /** Each takes the place of an earlier one with its path. @param {Given[]} given */
  add(given) {
    const [paths, turn] = [new Set(given.map(({ path }) => path)), (this.all.at(-1)?.turn ?? 0) + 1];
    this.all = [
      ...this.all.filter(({ path }) => !paths.has(path)),
      ...given.map((one) => ({ ...one, turn })),
    ];
    this.need(this.names);
  }

  /** @param {Set<string>} names */
  need(names) {
    [this.names, this.#byName] = [names, match(names, this.all)];
  }

  /** @param {Given[]} given */
  namesAny(given) {
    return match(this.names, given).size > 0;
  }

  /** The paths of those that no row names. */
  get spare() {
    const used = new Set(this.#byName.values());
    return this.all.filter((file) => !used.has(file)).map(({ path }) => path);
  }

  /** Its asset, or why there is none. @type {(name: string) => {id?: string, cause?: string}} */
  find(name) {
    const found = this.#byName.get(name);
    if (found?.id) return { id: found.id };
    if (found === null) return { cause: `It is not clear which file is ${name}. Give it in its folder.` };
    if (found) return { cause: found.problem ? `${name}: ${found.problem}` : `${name} is on its way.` };
    return { cause: `It needs ${name}.` };
  }

  upload = newestOnly(async () => {
    const due = [...new Set(this.#byName.values())].flatMap((each) => (each?.file ? [each] : []));
    if (!due.length) return;
    await sending("The rows' images", async (onProgress, report) => {
      for (const [done, each] of due.entries()) {
        const advance = (/** @type {number} */ share) => onProgress((done + share) / due.length);
        try {
          each.id = (await store(/** @type {File} */ (each.file), advance, report)).id;
        } catch (error) {
          each.problem = Problem.caught(error).message;
        }
        delete each.file;
        this.#onUpload();
      }
    });
  });
}
