// The controls for rows, columns and pins, which start from where the layers lie now.

import { html } from "../lit.js";
import { AXES } from "../scene/flow.js";
import { icon, iconButton } from "../widgets.js";
import { CONTROLS } from "./controls.js";
import { fieldView, partsOf } from "./fields.js";
import { problemsView } from "./mistakes.js";
import { branchesOf } from "./schema.js";
import { captionOf, idOf } from "./words.js";

/** @type {[direction: string | null, icon: IconName, caption: string][]} */
const DIRECTIONS = [
  [null, "move", "Free"],
  ["row", "columns-3", "Row"],
  ["column", "rows-3", "Column"],
];

/** @param {Field} field */
export function layoutView(field) {
  const chosen = field.value ? (field.value.direction ?? "row") : null;
  const choose = (/** @type {string | null} */ direction) =>
    field.apply((old) => direction && { ...old, direction }, { source: field });
  const parts = chosen
    ? partsOf(field, branchesOf(field.schema)[0]).filter(({ name }) => name !== "direction")
    : [];
  return html`
    <div class="field segments" data-field="layout" role="group" aria-label="Layout">
      ${DIRECTIONS.map(
        ([direction, picture, caption]) => html`<button aria-pressed=${direction === chosen}
          @click=${() => choose(direction)}>${icon(picture)}${caption}</button>`,
      )}
    </div>
    ${problemsView(field)}
    ${parts.map((part) => fieldView(part))}`;
}

/** @type {(field: Field, distances: Record<string, number>) => unknown} */
export function pinView(field, distances) {
  /** @type {Field} */
  const whole = {
    ...field,
    apply: (change, how) =>
      field.apply((old) => {
        const pin = change(old);
        return Object.values(pin).some((distance) => distance != null) ? pin : null;
      }, how),
  };
  const parts = partsOf(whole, branchesOf(field.schema)[0]);
  const edgeView = (/** @type {string} */ edge) => {
    const part = {
      .../** @type {Field} */ (parts.find(({ name }) => name === edge)),
      fallback: distances[edge],
    };
    const isPinned = part.value != null;
    const toggle = () => part.apply(() => (isPinned ? null : distances[edge]), { source: part });
    return html`
      <div class="field narrow" data-field="pin">
        <div class="caption">
          <label for=${idOf(part)}>${captionOf(edge)}</label>
          ${iconButton("pin", `Pin to the ${edge}`, toggle, { pressed: isPinned })}
        </div>
        <div class="control">${CONTROLS.number(part, branchesOf(part.schema)[0])}</div>
      </div>`;
  };
  return html`${AXES.flatMap(({ edges }) => edges).map(edgeView)}${problemsView(field, true)}`;
}
