// What looks wrong in the picture on show, and in the rows that are listed. A check draws a picture several
// times, so one is asked for at a time, and only while the user is at rest.

import { requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, update, watch } from "../state.js";
import { backoff, newestOnly, pause } from "../tasks.js";
import { ownSizeOf, sizesOf } from "./outputs.js";

const REST_MS = 600;
const ROWS_TO_A_PAGE = 20;

/** @typedef {{findings: Finding[], problem?: string}} Verdict */

/** By scene, and then by view. An edit makes another scene. @type {WeakMap<Scene, Map<string, Verdict>>} */
const verdicts = new WeakMap();

/** @type {(session: Session, view: View) => string} */
const keyOf = (session, { overrides, data, size, time }) =>
  JSON.stringify([overrides, data, size ?? ownSizeOf(session), time]);

/** @type {(session: Session, view?: View) => Verdict | undefined} */
export const verdictOn = (session, view = session.doc.view) =>
  verdicts.get(session.doc.scene)?.get(keyOf(session, view));

/** The rows around the one on show, each with its index. @param {Table} table */
export function listedRows({ rows, index }) {
  const first = Math.max(0, index) - (Math.max(0, index) % ROWS_TO_A_PAGE);
  return rows.slice(first, first + ROWS_TO_A_PAGE).map((row, at) => ({ row, index: first + at }));
}

/** At each size, if it has all that it needs. @type {(table: Table, row: import("./table.js").Row) => View[]} */
export function viewsOf(table, row) {
  const { session } = table;
  if (table.problemOf(row)) return [];
  return sizesOf(session).map((size) => ({ ...session.doc.view, ...table.variant(row), size }));
}

/** @param {Session} session */
function nextDue(session) {
  const table = state.tables.get(session);
  const shown = table?.row && table.problemOf(table.row) ? [] : [session.doc.view];
  const isListing = table && (state.drawer === "data" || state.tab === "data");
  const listed = isListing ? listedRows(table).flatMap(({ row }) => viewsOf(table, row)) : [];
  return [...shown, ...listed].find((view) => !verdictOn(session, view));
}

/** @type {(session: Session, view: View) => Promise<Verdict>} */
async function check({ id, outbox }, { overrides, data, size, time }) {
  try {
    const call = { query: { size, time, revision: outbox.stored.revision }, json: { overrides, data } };
    return { findings: await requestJson("POST", scenePath(id, "check"), call) };
  } catch (error) {
    if (Problem.caught(error).isPassing) throw error;
    return { findings: [], problem: Problem.caught(error).message };
  }
}

let restingFrom = 0;

const checkAll = newestOnly(async () => {
  for (let failures = 0; ; ) {
    while (performance.now() < restingFrom) await pause(restingFrom - performance.now());
    const { session, preview, playhead, writing } = state;
    const view = session?.isStored && !preview && playhead === null && !writing && nextDue(session);
    if (!view) return;
    const [{ scene }, key] = [session.doc, keyOf(session, view)];
    try {
      const verdict = await check(session, view);
      verdicts.set(scene, (verdicts.get(scene) ?? new Map()).set(key, verdict));
      update({ checks: state.checks + 1 });
      failures = 0;
    } catch (error) {
      Problem.caught(error);
      await pause(backoff(++failures) * failures);
    }
  }
});

export function mountChecks() {
  watch(["doc", "preview", "playhead", "writing"], () => {
    restingFrom = performance.now() + REST_MS;
  });
  watch(["doc", "preview", "playhead", "writing", "unsaved", "tables", "drawer", "tab"], checkAll);
}
