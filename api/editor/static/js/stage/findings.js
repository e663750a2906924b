// Marks on the canvas around what looks wrong, and a list that says why.

import { verdictOn } from "../data/checks.js";
import { html, nothing, render } from "../lit.js";
import { recall, remember } from "../preferences.js";
import { originalOf } from "../scene/tree.js";
import { doc, state, update, watch } from "../state.js";
import { counted, element, icon } from "../widgets.js";
import { layOver } from "./camera.js";

/** @returns {Finding[]} */
function findings() {
  const { session, preview, playhead, writing } = state;
  return (session && !preview && playhead === null && !writing && verdictOn(session)?.findings) || [];
}

const isMarking = () => recall("marking", true);

function drawMarks() {
  const marks = findings()
    .filter(isMarking)
    .map(({ box: [x, y, width, height], kind }) => {
      const mark = document.createElement("div");
      mark.dataset.kind = kind.replace("-", " ");
      layOver(mark, [x, y], [width, height]);
      return mark;
    });
  element("marks").replaceChildren(...marks);
}

/** @param {Finding} finding */
function findingView({ layer, message }) {
  const select = () => update({ selection: [originalOf(doc(), layer)].filter((id) => doc().layers.has(id)) });
  return html`<button @click=${select}>${layer} <small>${message}</small></button>`;
}

/** @param {Finding[]} found */
function listView(found) {
  /** @param {Input} event */
  const toggle = ({ target }) => {
    remember("marking", target.checked);
    drawMarks();
  };
  return html`
    <details>
      <summary class="button">${icon("circle-alert")}${counted(found.length, "finding")}</summary>
      <div>
        ${found.map(findingView)}
        <label><input type="checkbox" .checked=${isMarking()} @change=${toggle}>Mark them on the canvas</label>
      </div>
    </details>`;
}

export function mountFindings() {
  /** @type {import("../state.js").Key[]} */
  const keys = ["doc", "checks", "preview", "playhead", "writing"];
  watch([...keys, "camera"], drawMarks);
  watch(keys, () => render(findings().length ? listView(findings()) : nothing, element("findings")));
}
