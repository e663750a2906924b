// A table's rows, each marked with what stops it or looks wrong in it.

import { listedRows, verdictOn, viewsOf } from "../data/checks.js";
import { SETTINGS } from "../form/variables.js";
import { html, nothing } from "../lit.js";
import { icon } from "../widgets.js";

/** @typedef {import("../data/table.js").Row} Row */

/** Its first words, by which one knows it. @param {Row} row */
function wordsOf({ overrides, data, files }) {
  const values = Object.entries(data ?? {}).flatMap(([name, value]) => (name in SETTINGS ? [] : [value]));
  const cells = [...values, ...Object.values(overrides).map(({ text }) => text)];
  const isWords = (/** @type {Json} */ cell) =>
    typeof cell === "string" &&
    cell &&
    !cell.startsWith("sha256:") &&
    files.every(({ name }) => name !== cell);
  return cells.find(isWords) ?? files[0]?.name;
}

/** @type {(table: Table, row: Row) => [kind: "problem" | "finding" | "fine" | "", remark: string]} */
function standingOf(table, row) {
  const views = viewsOf(table, row);
  const verdicts = views.map((view) => verdictOn(table.session, view));
  const problem = table.problemOf(row) || verdicts.find((verdict) => verdict?.problem)?.problem;
  if (problem) return ["problem", problem];
  const found = views.flatMap(({ size }, at) =>
    (verdicts[at]?.findings ?? []).map((one) => ({ ...one, size })),
  );
  const remarks = [...Map.groupBy(found, ({ layer, message }) => `${layer}: ${message}`)].map(
    ([words, alike]) =>
      alike.length < views.length ? `${words} (${alike.map(({ size }) => size).join(", ")})` : words,
  );
  if (remarks.length) return ["finding", remarks.join("; ")];
  return [verdicts.every(Boolean) ? "fine" : "", ""];
}

/** @type {(table: Table, row: Row, index: number) => unknown} */
function rowView(table, row, index) {
  const [kind, remark] = standingOf(table, row);
  return html`
    <li><button class="quiet" data-standing=${kind} aria-pressed=${index === table.index} title=${remark}
      @click=${() => table.show(index)}>
      <span>${row.row}</span><span>${wordsOf(row) ?? row.name}</span>
      ${kind ? icon(kind === "fine" ? "check" : "circle-alert") : nothing}<small>${remark}</small>
    </button></li>`;
}

/** @param {Table} table */
export function rowsView(table) {
  const listed = listedRows(table);
  if (!listed.length) return nothing;
  /** @type {(label: string, index: number) => unknown} */
  const pager = (label, index) =>
    html`<button ?hidden=${!table.rows[index]} @click=${() => table.show(index)}>${label}</button>`;
  return html`
    <ul class="rows" aria-label="Rows">${listed.map(({ row, index }) => rowView(table, row, index))}</ul>
    <div class="line">
      ${pager("Earlier rows", listed[0].index - 1)}${pager("Later rows", listed[0].index + listed.length)}
    </div>`;
}
