// A sign on the stage while it shows a row or another size, and the Data panel is not there to say so.

import { html, nothing, render } from "../lit.js";
import { state, update, watch } from "../state.js";
import { element, icon, iconButton } from "../widgets.js";

/** @param {Session} session */
function signView(session) {
  const [table, { size }] = [state.tables.get(session), session.doc.view];
  const parts = [table?.row && `Row ${table.row.row}`, size];
  const showTemplate = () => {
    table?.show(-1);
    session.show({ size: null });
  };
  if (!parts.some(Boolean)) return nothing;
  return html`
    <button class="quiet" @click=${() => update({ drawer: "data", tab: "data" })}>
      ${icon("table")}${parts.filter(Boolean).join(" at ")}
    </button>
    ${iconButton("x", "Show the template", showTemplate)}`;
}

export function mountShowing() {
  watch(["doc", "tables"], () =>
    render(state.session ? signView(state.session) : nothing, element("showing")),
  );
}
