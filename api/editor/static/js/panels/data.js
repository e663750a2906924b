// The scene as a template: a table's rows to step through, at each of its sizes.

import { downloadAll, isRunning } from "../data/download.js";
import { copyLink } from "../data/outputs.js";
import { closeTable, giveToRows } from "../data/tables.js";
import { givenAs } from "../files/given.js";
import { html, nothing, render } from "../lit.js";
import { state, watch } from "../state.js";
import { chooseFiles, counted, element, icon, iconButton } from "../widgets.js";
import { jobView } from "./job.js";
import { rowsView } from "./rows.js";
import { askForSize } from "./sizes.js";

const MOST_NAMED = 3;

/** @type {(session: Session, options?: Parameters<typeof chooseFiles>[0]) => Promise<void>} */
const choose = async (session, options = { multiple: true }) =>
  giveToRows(session, givenAs(await chooseFiles(options)));

/** @param {string[]} names */
const someOf = (names) =>
  names.slice(0, MOST_NAMED).join(", ") +
  (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");

/** @type {(table: Table, file: File) => unknown} */
function stepperView(table, file) {
  const { rows, index, session } = table;
  return html`
    <span class="chip">
      <button class="quiet" title="Choose another table" @click=${() => choose(session)}>
        ${icon("table")}<span>${file.name}</span>
      </button>
      ${iconButton("x", "Close the table", () => closeTable(session))}
    </span>
    <div class="tools" role="group" aria-label="Rows">
      ${iconButton("chevron-left", "Previous row", () => table.show(index - 1), { disabled: index < 0 })}
      <output>${rows[index] ? `${index + 1} of ${rows.length}` : "Template"}</output>
      ${iconButton("chevron-right", "Next row", () => table.show(index + 1), { disabled: !rows[index + 1] })}
    </div>`;
}

/** @param {string[]} files */
const unusedWords = (files) =>
  `${counted(files.length, "file")}, not in use. Add an image, and choose their column under “Image from”.`;

/** The place for the files that cells name. @type {(session: Session, table?: Table) => unknown} */
function imagesView(session, table) {
  const [names, spare] = [[...(table?.files.names ?? [])], table?.files.spare ?? []];
  if (!names.length && !spare.length) return nothing;
  const lacking = names.filter((name) => !table?.files.find(name).id);
  const words = [
    names.length && `${names.length - lacking.length} of ${counted(names.length, "file")}.`,
    lacking.length && `Drop here: ${someOf(lacking)}.`,
    spare.length && (names.length ? `No row names ${someOf(spare)}.` : unusedWords(spare)),
  ];
  return html`
    <div class="line images" role="group" aria-label="The rows' images">
      <p><strong>The rows' images</strong> ${words.filter(Boolean).join(" ")}</p>
      <div class="tools last">
        <button @click=${() => choose(session)}>${icon("image-plus")}Files…</button>
        <button @click=${() => choose(session, { webkitdirectory: true })}>${icon("folder")}Folder…</button>
        ${table?.file ? nothing : iconButton("x", "Forget the images", () => closeTable(session))}
      </div>
    </div>`;
}

/** @param {Table} [table] */
function remarkView(table) {
  if (!table?.file)
    return html`<p>Drop a CSV or a spreadsheet here, with the images that it names or their folder.</p>`;
  if (table.isUnused)
    return html`<p>No layer uses a column yet. Add a text, and choose a column under “Text from” in its
      properties, or name a layer after one.</p>`;
  const { row } = table;
  const problem = table.problem || (row && table.problemOf(row) && `Row ${row.row}: ${table.problemOf(row)}`);
  if (problem) return html`<p class="problem" role="alert">${problem}</p>`;
  const remarks = [
    table.ignored.length && `No layer uses these columns: ${table.ignored.join(", ")}.`,
    table.hidden && `Rows that the sheet hides are included: ${table.hidden}.`,
  ].filter(Boolean);
  return remarks.length ? html`<p>${remarks.join(" ")}</p>` : nothing;
}

/** @param {Session} session */
function dataView(session) {
  const [table, job] = [state.tables.get(session), state.jobs.get(session)];
  const chooser = html`<button @click=${() => choose(session)}>${icon("table")}Choose a table…</button>`;
  return html`
    <div class="line">
      ${table?.file ? stepperView(table, table.file) : chooser}
      <div class="tools last">
        <button @click=${() => askForSize(session)}>${icon("plus")}Add a size</button>
        <button @click=${() => copyLink(session)}>${icon("link")}Copy link</button>
        <button ?disabled=${job && isRunning(job)} @click=${() => downloadAll(session)}>
          ${icon("download")}Download all
        </button>
      </div>
    </div>
    ${jobView(session)}
    ${remarkView(table)} ${imagesView(session, table)} ${table ? rowsView(table) : nothing}`;
}

export function mountData() {
  watch(["doc", "tables", "jobs", "checks"], () =>
    render(state.session ? dataView(state.session) : nothing, element("data")),
  );
}
