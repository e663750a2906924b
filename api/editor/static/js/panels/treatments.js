// The buttons that treat a photo in one click.

import { html, nothing } from "../lit.js";
import { notify } from "../notices.js";
import { look, setFields } from "../scene/looking.js";
import { treatmentsOf } from "../scene/photos.js";
import { Problem } from "../service/problem.js";

/** The first run may download a model. */
const PATIENCE_MS = 600_000;
const TRIAL_SIDE = 64;

/**
 * It is drawn before it is made, since an edit that waits for a model would hold up all those after it.
 * @type {(session: Session, treatment: import("../scene/photos.js").Treatment) => Promise<void>}
 */
async function treat(session, { label, isOn, changes }) {
  const references = changes.map(({ id }) => session.reference(String(id)));
  const working = isOn ? null : notify({ text: `${label}…`, lasting: true });
  try {
    const query = { scale: Math.min(1, TRIAL_SIDE / Math.min(session.doc.width, session.doc.height)) };
    if (working) await look(session, "image", { query, patience: PATIENCE_MS }, changes);
    const renamed = changes.map(({ fields }, at) => ({ id: references[at].id, fields }));
    session.edit((scene) => setFields(scene, renamed));
  } catch (error) {
    notify({ subject: `${label}:`, text: Problem.caught(error).message, failed: true });
  } finally {
    working?.dismiss();
  }
}

/** @type {(session: Session, layer: Layer) => unknown} */
export function treatmentsView(session, layer) {
  const buttons = treatmentsOf(session.doc, layer).map(
    (treatment) => html`<button aria-pressed=${treatment.isOn} @click=${() => treat(session, treatment)}>
      <span>${treatment.label}</span></button>`,
  );
  return buttons.length
    ? html`<div class="treatments" role="group" aria-label="One click">${buttons}</div>`
    : nothing;
}
