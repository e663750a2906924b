// Values that cannot be stored. Each stays in its box, marked, with the reason beside it.

import { html, nothing } from "../lit.js";
import { notify } from "../notices.js";
import { state, update } from "../state.js";
import { idOf, labelOf } from "./words.js";

const MOST_QUOTED = 200;

/** @param {Field} field */
export const mistakeOf = (field) => state.mistakes.get(idOf(field));

/** What was typed stays in the notice, from which it can go back to its box. @param {Mistake} mistake */
function report({ field, text, message }) {
  async function mend() {
    field.show();
    await null; // The panel first turns to the layer.
    mark(field, message, text);
  }
  notify({
    subject: `${labelOf(field)}${text ? ` “${text.slice(0, MOST_QUOTED)}”` : ""} was not stored.`,
    text: message,
    failed: true,
    ...(text && { lasting: true, action: ["Mend it", mend] }),
  });
}

/**
 * One whose box is no longer on show becomes a notice.
 *
 * @type {(field: Field, message: string, text?: string) => void}
 */
export function mark(field, message, text) {
  const mistake = { field, text, message };
  if (!field.isShown()) return void report(mistake);
  update({ mistakes: new Map(state.mistakes).set(idOf(field), mistake), tab: "properties" });
  requestAnimationFrame(() =>
    document.getElementById(`${idOf(field)}/problem`)?.scrollIntoView({ block: "nearest" }),
  );
}

/** Forgets those of a field and of its parts, and any that left nothing in a box. @param {Field} field */
export function unmark(field) {
  const kept = [...state.mistakes].filter(
    ([id, { text }]) => text !== undefined && !`${id}-`.startsWith(`${idOf(field)}-`),
  );
  if (kept.length < state.mistakes.size) update({ mistakes: new Map(kept) });
}

/** When the panel turns to another layer. */
export function abandonMistakes() {
  for (const mistake of state.mistakes.values()) if (mistake.text !== undefined) report(mistake);
  update({ mistakes: new Map() });
}

/** @type {(field: Field, withParts?: boolean) => unknown} */
export const problemsView = (field, withParts) =>
  [...state.mistakes].map(([id, { message }]) =>
    id === idOf(field) || (withParts && id.startsWith(`${idOf(field)}-`))
      ? html`<p id="${id}/problem" class="problem" role="alert">${message}</p>`
      : nothing,
  );
