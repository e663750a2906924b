// Every row at every size, as one zip. It is a job, so it goes on while the page is closed.

import { formatField } from "../files/formats.js";
import { save } from "../files/saving.js";
import { html } from "../lit.js";
import { notify } from "../notices.js";
import { recall, remember } from "../preferences.js";
import { requireStored } from "../scene/sessions.js";
import { persist, request, requestJson } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, update, watch } from "../state.js";
import { pause } from "../tasks.js";
import { ask, counted } from "../widgets.js";
import { sizesOf } from "./outputs.js";

const POLL_MS = 400;
const MOST_LISTED = 200;

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} state
 * @property {number} total
 * @property {number} drawn
 * @property {number} failed
 * @property {{row: number, layer?: string, cause: string}[]} failures
 * @property {(Finding & {row: number, file_name: string})[]} findings
 * @property {{detail: string} | null} error
 */

/** @param {Job} job */
export const isRunning = ({ state }) => state === "queued" || state === "running";

/** @type {(id: string, part?: string) => string} */
const jobPath = (id, part = "") => `/v1/jobs/${id}${part && `/${part}`}`;

/** @type {(session: Session, job: Job | null) => void} */
function note(session, job) {
  const others = [...state.jobs].filter(([other]) => other !== session);
  update({ jobs: new Map(job ? [...others, [session, job]] : others) });
  remember(`job/${session.id}`, job && { id: job.id, isDue: isRunning(job) });
}

/** With no table, the one row changes nothing and the variables have their samples. @param {Session} session */
function soleRow({ name, doc: { scene } }) {
  if (!scene.layers.length) throw new Problem("The scene has no layers yet.");
  const rows = [{ [`${scene.layers[0].id}.opacity`]: "" }];
  return { rows, data: scene.data, name: name?.replace(/[{}]|^[-. ]+/g, "") || "scene" };
}

/** @param {Table} table */
function filesOf({ files }) {
  const found = [...files.names].map((name) => ({ name, ...files.find(name) }));
  return Object.fromEntries(found.map(({ name, id, cause }) => [name, id ?? { cause }]));
}

/** @param {Session} session */
export async function downloadAll(session) {
  const [table, sizes] = [state.tables.get(session), sizesOf(session)];
  await table?.files.upload();
  if (table?.isUnused) throw new Problem("No layer uses a column of the table yet.");
  if (table?.file && !table.rows.length) throw new Problem(table.problem || "The table is still being read.");
  const bad = table?.rows.filter((row) => table.problemOf(row)) ?? [];
  const pictures = ((table?.rows.length || 1) - bad.length) * sizes.length;
  const content = html`
    <p>${counted(pictures, "picture")}, in a zip.</p>
    <ul class="unsupported" ?hidden=${!bad.length}>
      ${bad.map((row) => html`<li><strong>Row ${row.row} is left out.</strong> ${table?.problemOf(row)}</li>`)}
    </ul>
    ${await formatField("stills")}`;
  const answer = await ask("Download all", content, { action: pictures ? "Download" : undefined });
  if (!answer) return;
  await requireStored(session);
  const job = { scene: session.id, size: sizes, time: session.doc.view.time, format: answer.get("format") };
  const file = new FormData();
  const rows = table?.file ? { table: "table", files: filesOf(table) } : soleRow(session);
  file.append("job", JSON.stringify({ ...job, ...rows }));
  if (table?.file) file.append("file", table.file, "table");
  const started = await requestJson("POST", "/v1/jobs", { file });
  discardJob(session);
  note(session, started);
  await follow(session, started.id, true);
}

/**
 * @param {Session} session
 * @param {string} id
 * @param {boolean} isDue Whether its zip is saved when it is done.
 */
async function follow(session, id, isDue) {
  for (;;) {
    /** @type {Job | null} */
    const job = await persist(() => requestJson("GET", jobPath(id), { query: { limit: MOST_LISTED } })).catch(
      () => null, // It has expired, or was deleted.
    );
    if (recall(`job/${session.id}`, null)?.id !== id) return;
    note(session, job);
    if (!job || !isRunning(job)) return job && isDue ? conclude(session, job) : undefined;
    await pause(POLL_MS);
  }
}

/** @type {(session: Session, job: Job) => Promise<void>} */
async function conclude(session, job) {
  if (job.error) notify({ subject: "The download has failed.", text: job.error.detail, failed: true });
  if (job.state !== "done") return;
  if (job.failed)
    notify({ text: `${counted(job.failed, "row")} failed. The Data panel says why.`, failed: true });
  if (job.drawn) await saveJob(session, job);
}

/** @type {(session: Session, job: Job) => Promise<void>} */
export async function saveJob(session, { id }) {
  const notice = notify({ text: "Fetching the zip…", lasting: true });
  const { body } = await request("GET", jobPath(id, "zip"), { patience: Infinity }).finally(notice.dismiss);
  save(session, body, "zip");
}

/** Its pictures so far stay. @param {Job} job */
export const cancelJob = ({ id }) => request("POST", jobPath(id, "cancel"), { json: {} });

/** Draws the pictures that it lacks. @type {(session: Session, job: Job) => Promise<void>} */
export async function resumeJob(session, { id }) {
  note(session, await requestJson("POST", jobPath(id, "retry"), { json: {} }));
  await follow(session, id, true);
}

/** @param {Session} session */
export function discardJob(session) {
  const job = state.jobs.get(session);
  note(session, null);
  // If this fails, it expires by itself.
  if (job) request("DELETE", jobPath(job.id)).catch(() => {});
}

export function mountJobs() {
  const seen = new WeakSet();
  watch(["session"], () => {
    const { session } = state;
    if (!session || seen.has(session)) return;
    seen.add(session);
    const left = recall(`job/${session.id}`, null);
    if (left) follow(session, left.id, left.isDue);
  });
}
