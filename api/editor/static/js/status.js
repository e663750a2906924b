// Whether the work is safe, in words.

import { revive } from "./navigation.js";
import { state } from "./state.js";

const KEPT = "Your edits are kept in this browser, and will be stored when it is back.";

/**
 * "Saved" only when the service has everything, from every scene.
 *
 * @returns {[kind: string, words: string]}
 */
export function savingStatus() {
  const { unsaved, mistakes, typing, waiting, preview, doc } = state;
  if (unsaved.some(({ outbox }) => outbox.trouble || outbox.isGone)) return ["failed", "Not saved yet"];
  if (waiting) return ["busy", "Waiting for the service…"];
  if (unsaved.length) return ["busy", "Saving…"];
  if (typing || preview) return ["busy", "Editing…"];
  if (mistakes.size) return ["failed", "A value is not saved"];
  return ["saved", doc ? "Saved" : ""];
}

/** @returns {Notice[]} */
export function standingNotices() {
  const trouble = state.unsaved.find(({ outbox }) => outbox.trouble)?.outbox.trouble;
  /** @type {Notice[]} */
  const notices = state.unsaved
    .filter(({ outbox }) => outbox.isGone)
    .map((gone) => ({
      text: `${gone === state.session ? "This scene" : "A scene that you edited"} was deleted elsewhere.`,
      failed: true,
      action: ["Store it again", () => revive(gone)],
    }));
  if (trouble) notices.push({ subject: trouble, text: KEPT, failed: true });
  else if (state.pictureProblem)
    notices.push({ subject: "The picture cannot be drawn.", text: state.pictureProblem, failed: true });
  return notices;
}
