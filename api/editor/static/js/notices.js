// Messages over the stage: failures, uploads and confirmations.

import { html, nothing, render } from "./lit.js";
import { Problem } from "./service/problem.js";
import { state, update, watch } from "./state.js";
import { element, icon, iconButton } from "./widgets.js";

const CONFIRMATION_MS = 3000;

/**
 * Shows a notice until it is dismissed. The same words never show twice.
 * @param {Notice} notice
 */
export function notify(notice) {
  const differs = (/** @type {Notice} */ other) =>
    other.text !== notice.text || other.subject !== notice.subject;
  update({ notices: [...state.notices.filter(differs), notice] });
  return {
    dismiss: () => dismiss(notice),
    /** @param {Partial<Notice>} changes */
    revise(changes) {
      Object.assign(notice, changes);
      update({ notices: [...state.notices] });
    },
  };
}

/** @param {string} text */
export function confirmDone(text) {
  setTimeout(notify({ text }).dismiss, CONFIRMATION_MS);
}

/** @param {Notice} notice */
function dismiss(notice) {
  update({ notices: state.notices.filter((other) => other !== notice) });
}

/** @param {Notice} notice */
const isDismissible = (notice) => notice.failed && state.notices.includes(notice);

/** @param {number} share */
const progressView = (share) => html`<progress aria-label="Upload" .value=${share}></progress>`;

/** @param {Notice} notice */
const noticeView = (notice) => html`
  <div class="notice" role=${notice.failed ? "alert" : "status"}>
    ${icon(notice.failed ? "circle-alert" : notice.progress === undefined ? "check" : "image-plus")}
    <p>${notice.subject ? html`<strong>${notice.subject}</strong> ` : nothing}${notice.text}</p>
    ${isDismissible(notice) ? iconButton("x", "Dismiss", () => dismiss(notice)) : nothing}
    ${notice.progress === undefined ? nothing : progressView(notice.progress)}
  </div>`;

export function mountNotices() {
  // A command that has no better place for its failure just lets it rise to here.
  addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof Problem) event.preventDefault();
    notify({ text: event.reason.message, failed: true });
  });
  watch(["notices", "pictureProblem"], () => {
    const undrawn = { subject: "The picture cannot be drawn.", text: state.pictureProblem, failed: true };
    render(
      [...(state.pictureProblem ? [undrawn] : []), ...state.notices].map(noticeView),
      element("notices"),
    );
  });
}
