// Commands and gestures run in the order in which they were begun, since each acts on what the last one
// selected. They wait for picks and layouts, which have deadlines, and never for an edit to be stored.

import { update } from "./state.js";
import { line } from "./tasks.js";

const NOTICEABLE_MS = 1000;

const next = line();
let unfinished = 0;

/** @type {ReturnType<typeof line>} */
export function inTurn(task) {
  unfinished++;
  return next(task).finally(() => unfinished--);
}

/** Resolves when no command is left, so that none runs on another scene than it was meant for. */
export async function idle() {
  while (unfinished) await next(() => {});
}

/** Shows that a command is held up, if it is for long. @type {<T>(answer: Promise<T>) => Promise<T>} */
export function awaited(answer) {
  const timer = setTimeout(() => update({ waiting: true }), NOTICEABLE_MS);
  return answer.finally(() => {
    clearTimeout(timer);
    update({ waiting: false });
  });
}
