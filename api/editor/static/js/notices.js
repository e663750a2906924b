// Messages over the stage: failures, uploads and confirmations.

import { html, nothing, render } from "./lit.js";
import { Problem } from "./service/problem.js";
import { state, update, watch } from "./state.js";
import { element, icon, iconButton } from "./widgets.js";

const CONFIRMATION_MS = 3000;
const FAILURE_MS = 10_000;
const MOST_FLEETING = 3;

/**
 * Shows a notice for a while, or for as long as the pointer rests on it. The same words never show twice.
 * @param {Notice} notice
 */
export function notify(notice) {
  const others = state.notices.filter(
    ({ text, subject }) => text !== notice.text || subject !== notice.subject,
  );
  const crowdedOut = others.filter(({ lasting }) => !lasting).slice(0, 1 - MOST_FLEETING);
  update({ notices: [...others.filter((other) => notice.lasting || !crowdedOut.includes(other)), notice] });
  const expire = () => {
    if (document.querySelector(".notice:hover")) setTimeout(expire, CONFIRMATION_MS);
    else dismiss(notice);
  };
  if (!notice.lasting) setTimeout(expire, notice.failed ? FAILURE_MS : CONFIRMATION_MS);
  return {
    dismiss: () => dismiss(notice),
    /** @param {Partial<Notice>} changes */
    revise(changes) {
      Object.assign(notice, changes);
      update({ notices: [...state.notices] });
    },
  };
}

/** @param {Notice} notice */
function dismiss(notice) {
  update({ notices: state.notices.filter((other) => other !== notice) });
}

/** @param {Notice} notice */
function noticeView(notice) {
  const { subject, text, failed, progress, lasting, action } = notice;
  const act = () => {
    dismiss(notice);
    action?.[1]();
  };
  return html`
    <div class="notice" role=${failed ? "alert" : "status"}>
      ${icon(failed ? "circle-alert" : lasting ? "loader" : "check")}
      <p>${subject ? html`<strong>${subject}</strong> ` : nothing}${text}</p>
      ${action ? html`<button @click=${act}>${action[0]}</button>` : nothing}
      ${failed && state.notices.includes(notice) ? iconButton("x", "Dismiss", () => dismiss(notice)) : nothing}
      ${progress === undefined ? nothing : html`<progress aria-label="Upload" .value=${progress}></progress>`}
    </div>`;
}

/** @param {() => Notice[]} standing Those that follow from the state, and go when it changes. */
export function mountNotices(standing) {
  // A command that has no better place for its failure just lets it rise to here.
  addEventListener("unhandledrejection", (event) => {
    if (event.reason instanceof Problem) event.preventDefault();
    notify({ text: event.reason.message, failed: true });
  });
  watch(["notices", "pictureProblem", "unsaved", "session"], () =>
    render([...standing(), ...state.notices].map(noticeView), element("notices")),
  );
}
