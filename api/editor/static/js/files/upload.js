// Sending files, with their progress on show.

import { notify } from "../notices.js";
import { persist, requestJson } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { keep } from "./waiting.js";

/** @typedef {{id: string, width: number, height: number, media_type: string, depth: boolean}} Asset */

/** A browser would fail in the middle of a request, which looks like an outage. @param {File} file */
export async function readable(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
    return file;
  } catch {
    throw new Problem("It cannot be read. It may have been moved or changed: give it again.");
  }
}

/**
 * Runs `send` with its progress on show.
 * @template T
 * @param {string} subject
 * @param {(onProgress: (share: number) => void, report: (problem: Problem) => void) => Promise<T>} send
 */
export function sending(subject, send) {
  const notice = notify({ subject, text: "", progress: 0, lasting: true });
  return send(
    (progress) => notice.revise({ progress }),
    ({ message }) => notice.revise({ text: `${message} Trying again…` }),
  ).finally(notice.dismiss);
}

/**
 * @param {File} file
 * @param {(share: number) => void} [onProgress]
 * @param {(problem: Problem) => void} [report]
 * @returns {Promise<Asset>}
 */
export const store = (file, onProgress, report) =>
  persist(async () => requestJson("POST", "/v1/assets", { file: await readable(file), onProgress }), report);

/** @param {File} file */
export const storeOnShow = (file) => sending(file.name, (...callbacks) => store(file, ...callbacks));

/** For a field. If the page closes first, the next one says so. @param {File} file */
export const upload = (file) => storeOnShow(file).finally(keep({ file }));

/**
 * A file that fails says why under its own name. If it was not at fault, that stays on show.
 *
 * @type {(file: File, error: unknown) => void}
 */
export function blame(file, error) {
  const { message, isPassing } = Problem.caught(error);
  notify({ subject: file.name, text: message, failed: true, lasting: isPassing });
}
