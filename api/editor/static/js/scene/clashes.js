// Where an edit made here and one made elsewhere cannot both stay, the person is told, and may have the other.

import { notify } from "../notices.js";
import { same, sets } from "./edits.js";
import { fieldAndSize, holdersIn, SCENE } from "./ledger.js";
import { plainOf } from "./spans.js";
import { clippedTo } from "./tree.js";

const MOST_QUOTED = 80;

/**
 * Someone else's revision has come in under the edits that are waiting here.
 * @typedef {object} Meeting
 * @property {Edit} theirs
 * @property {Ledger} stored With theirs.
 * @property {Ledger} before As it was shown.
 * @property {Ledger} after
 */

/** The layers that an edit changes, or puts into or takes out of a list. @param {Edit} edit */
export const touched = (edit) =>
  new Set(
    edit.flatMap(({ key, name, from, to }) =>
      name === "layers" ? [key, ...new Set(from).symmetricDifference(new Set(to))] : [key],
    ),
  );

/** @param {Json} text */
function quoted(text) {
  const letters = [...plainOf(text ?? "")];
  return `“${letters.slice(0, MOST_QUOTED).join("")}${letters.length > MOST_QUOTED ? "…" : ""}”`;
}

/** @param {FieldChange} change */
const isText = ({ name }) => fieldAndSize(name)[0] === "text";

/** @param {FieldChange} change */
const described = (change) =>
  isText(change) ? `text ${quoted(change.to)}` : fieldAndSize(change.name)[0].replace(/^id$/, "name");

/** In front, outside any group. @type {(session: Session, key: string) => void} */
function bringBack(session, key) {
  const { ledger } = session.outbox;
  if (holdersIn(ledger).has(key)) return;
  const [from, layer] = [ledger.get(SCENE)?.layers, /** @type {Layer} */ (ledger.get(key))];
  const unclipped = from.includes(clippedTo(layer)) ? [] : ["clip", "printed_on"];
  session.make([
    ...unclipped.filter((name) => layer[name]).map((name) => ({ key, name, from: layer[name] })),
    { key: SCENE, name: "layers", from, to: [...from, key] },
  ]);
}

/** @type {(session: Session, meeting: Meeting) => void} */
export function reportClashes(session, { theirs, stored, before, after }) {
  const [mine, earlier, present] = [session.outbox.edits.flat(), session.steps.undo.flat(), holdersIn(after)];
  const valueIn = (/** @type {Ledger} */ ledger, /** @type {FieldChange} */ { key, name }) =>
    ledger.get(key)?.[name];
  /** @type {(key: string, text: string, label: string, act: () => void) => void} */
  function offer(key, text, label, act) {
    const subject = key === SCENE ? "The canvas" : after.get(key)?.id;
    notify({ subject, text, failed: true, lasting: true, action: [label, act] });
  }
  /** @type {(changes: Edit) => () => void} */
  const setting = (changes) => () =>
    session.make(changes.map((one) => ({ ...one, from: valueIn(session.outbox.ledger, one) })));

  for (const [key, changes] of Map.groupBy(theirs, ({ key }) => key)) {
    if (key !== SCENE && !present.has(key)) continue;
    const replaced = changes.filter((one) => sets(mine, one) && !same(one.to, valueIn(after, one)));
    const text = `was also changed elsewhere. Your edit replaced their ${replaced.map(described).join(", ")}.`;
    if (replaced.length) offer(key, text, "Use theirs", setting(replaced));

    for (const change of changes.filter((one) => isText(one) && sets(earlier, one) && !sets(mine, one))) {
      const text = `was changed elsewhere, which replaced your text ${quoted(change.from)}.`;
      offer(key, text, "Use mine", setting([{ ...change, to: change.from }]));
    }
  }

  /** @type {(edit: Edit, ledger: Ledger, text: string) => void} */
  function offerLost(edit, ledger, text) {
    const holders = holdersIn(ledger);
    const lost = touched(edit).intersection(holders).difference(present);
    for (const key of lost)
      if (!lost.has(String(holders.get(key))))
        offer(key, text, "Bring it back", () => bringBack(session, key));
  }
  offerLost(mine, before, "was deleted elsewhere while you were editing it.");
  offerLost(theirs, stored, "was changed elsewhere before you deleted it.");
}
