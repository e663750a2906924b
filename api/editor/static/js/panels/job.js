// How Download all is getting on, and what went wrong in it.

import { cancelJob, discardJob, isRunning, resumeJob, saveJob } from "../data/download.js";
import { html, nothing } from "../lit.js";
import { state } from "../state.js";
import { counted, iconButton } from "../widgets.js";

/** @typedef {import("../data/download.js").Job} Job */

/** @param {Job} job */
function summaryOf({ state, drawn, total, failed, error }) {
  const share = `${drawn.toLocaleString()} of ${counted(total, "picture")}`;
  const words = {
    queued: "Waiting for its turn…",
    running: `Drawn: ${share}.`,
    done: `Done: ${share}.`,
    cancelled: `Cancelled after ${share}.`,
    failed: `Failed after ${share}: ${error?.detail}.`,
  }[state];
  return failed ? `${words} ${counted(failed, "row")} failed.` : words;
}

/** @type {(session: Session, row: number, kind: string, words: string) => unknown} */
function remarkView(session, row, kind, words) {
  const table = state.tables.get(session);
  const show = () => table?.show(table.rows.findIndex((each) => each.row === row));
  return html`<li><button class="quiet" data-standing=${kind} title=${words} @click=${show}>
    <span>${row}</span><small>${words}</small></button></li>`;
}

/** @type {(session: Session, job: Job) => unknown} */
const endView = (session, job) => html`
  <button ?hidden=${job.state === "done"} @click=${() => resumeJob(session, job)}>Go on</button>
  <button ?hidden=${!job.drawn} @click=${() => saveJob(session, job)}>Save the zip</button>
  ${iconButton("x", "Discard the download", () => discardJob(session))}`;

/** @param {Session} session */
export function jobView(session) {
  const job = state.jobs.get(session);
  if (!job) return nothing;
  const { failures, findings, drawn, total } = job;
  const running = html`<progress aria-label="Pictures drawn" .value=${drawn / (total || 1)}></progress>
    <button @click=${() => cancelJob(job)}>Cancel</button>`;
  return html`
    <section class="job" aria-label="Download">
      <div class="line">
        <span>${summaryOf(job)}</span>
        <div class="tools last">${isRunning(job) ? running : endView(session, job)}</div>
      </div>
      <details ?hidden=${!failures.length && !findings.length} ?open=${failures.length}>
        <summary>Failures and findings</summary>
        <ul class="rows">
          ${failures.map(({ row, layer, cause }) =>
            remarkView(session, row, "problem", layer ? `${layer}: ${cause}` : cause),
          )}
          ${findings.map(({ row, file_name, layer, message }) =>
            remarkView(session, row, "finding", `${file_name}, ${layer}: ${message}`),
          )}
        </ul>
      </details>
    </section>`;
}
