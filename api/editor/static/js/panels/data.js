// The scene as a template: a table's rows to step through, at each of its sizes.

import { addSize, copyLink, downloadAll, ownSizeOf, removeSize, showSize, sizesOf } from "../data/outputs.js";
import { closeTable } from "../data/table.js";
import { chooseAndAdd } from "../files/add.js";
import { html, nothing, render } from "../lit.js";
import { state, watch } from "../state.js";
import { element, icon, iconButton } from "../widgets.js";
import { askForSize } from "./sizes.js";

/** @param {Table} table */
function stepperView(table) {
  const { rows, index, file, session } = table;
  return html`
    <span class="chip" title=${file.name}>
      ${icon("table")}<span>${file.name}</span>${iconButton("x", "Close the table", () => closeTable(session))}
    </span>
    <div class="tools" role="group" aria-label="Rows">
      ${iconButton("chevron-left", "Previous row", () => table.show(index - 1), { disabled: index < 0 })}
      <output>${rows[index] ? `${index + 1} of ${rows.length}` : "Template"}</output>
      ${iconButton("chevron-right", "Next row", () => table.show(index + 1), { disabled: !rows[index + 1] })}
    </div>`;
}

/** @param {Table} [table] */
function remarkView(table) {
  if (!table) return html`<p>Drop a CSV or a spreadsheet. Each column fills the layer that has its name.</p>`;
  const row = table.rows[table.index];
  const problem = row ? table.variant(row).problem : table.problem;
  if (problem) return html`<p class="problem" role="alert">${row ? `Row ${row.row}: ` : ""}${problem}</p>`;
  const remarks = [
    table.ignored.length && `No layer is named after these columns: ${table.ignored.join(", ")}.`,
    table.hidden && `Rows that the sheet hides are included: ${table.hidden}.`,
  ].filter(Boolean);
  return remarks.length ? html`<p>${remarks.join(" ")}</p>` : nothing;
}

/** @param {Session} session */
function dataView(session) {
  const [table, { size }] = [state.tables.get(session), session.doc.view];
  const chooser = html`<button @click=${chooseAndAdd}>${icon("table")}Choose a table…</button>`;
  return html`
    <div class="line">
      ${table ? stepperView(table) : chooser}
      <div class="tools last">
        <button @click=${() => copyLink(session)}>${icon("link")}Copy link</button>
        <button @click=${() => downloadAll(session)}>${icon("download")}Download all</button>
      </div>
    </div>
    <div class="line">
      <div class="segments" role="group" aria-label="Sizes">
        ${sizesOf(session).map(
          (one) => html`<button aria-pressed=${one === (size ?? ownSizeOf(session))}
            @click=${() => showSize(session, one)}>${one.replace("x", " × ")}</button>`,
        )}
      </div>
      <div class="tools">
        ${iconButton("plus", "Add a size", () => addSize(session))}
        ${session.doc.scene.sizes ? nothing : html`<button @click=${() => askForSize(session)}>Add a named size</button>`}
        ${size && !session.doc.scene.sizes?.[size] ? iconButton("minus", "Remove this size", () => removeSize(session, size)) : nothing}
      </div>
    </div>
    ${remarkView(table)}`;
}

export function mountData() {
  watch(["doc", "tables"], () => render(state.session ? dataView(state.session) : nothing, element("data")));
}
