// Sending one file, with its progress on show.

import { notify } from "../notices.js";
import { persist, requestJson } from "../service/http.js";
import { Problem } from "../service/problem.js";

/**
 * Runs `send` with the file's progress on show.
 * @template T
 * @param {File} file
 * @param {(call: import("../service/http.js").Call, report: (problem: Problem) => void) => Promise<T>} send
 */
export async function sending(file, send) {
  // A browser hands over a folder as a file, and fails only when it is read.
  await file
    .stream()
    .getReader()
    .read()
    .catch(() => {
      throw new Problem("It cannot be read. If it is a folder, drop the files that are in it.");
    });
  const notice = notify({ subject: file.name, text: "", progress: 0, lasting: true });
  const report = (/** @type {Problem} */ { message }) => notice.revise({ text: `${message} Trying again…` });
  return send({ file, onProgress: (progress) => notice.revise({ progress }) }, report).finally(
    notice.dismiss,
  );
}

/** @param {File} file */
export const upload = (file) =>
  sending(file, (call, report) => persist(() => requestJson("POST", "/v1/assets", call), report));
