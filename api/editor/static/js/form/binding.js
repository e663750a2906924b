// Ties a field of the form to one scene and one layer. It stays tied to them, whatever is selected, renamed or
// opened before its value is entered.

import { arrange } from "../scene/arranging.js";
import { suitImage } from "../scene/commands.js";
import { tidy } from "../scene/geometry.js";
import { notePutBehind } from "../scene/ordering.js";
import { hasShare } from "../scene/shares.js";
import { yielding } from "../scene/spans.js";
import { assign, finder, kindOf } from "../scene/tree.js";
import { Problem } from "../service/problem.js";
import { state, update } from "../state.js";
import { mark, unmark } from "./mistakes.js";
import { schemas } from "./schema.js";
import { presetsFor } from "./sections.js";
import { idOf } from "./words.js";

const REGULAR_WEIGHT = 400;

/** The latest keystroke. Each sends its whole text, so it answers for those before it. */
let lastTyped = { run: "", text: /** @type {string | undefined} */ (undefined) };

/**
 * The service names the layer and the field, which the place of the message already does.
 *
 * @type {(problem: Problem, owner: Owner, name: string) => string}
 */
function reasonOf({ message, document: { layer = null, field = "", cause } }, owner, name) {
  const isOwn = cause && layer === owner && field?.split(/[.[]/)[0] === name;
  return isOwn ? cause[0].toUpperCase() + cause.slice(1) : message;
}

/**
 * @param {Session} session
 * @param {Owner} id
 * @param {string} name
 * @param {(target: Fields, scene: Scene) => void} [besides] What else changes, in the same edit.
 * @returns {Field}
 */
export function fieldOf(session, id, name, besides) {
  const { doc } = session;
  const reference = id === null ? { id } : session.reference(id);
  const fields = id === null ? doc.pose : /** @type {Layer} */ (doc.layers.get(id));
  const written = (id === null ? doc.sized : finder(doc.sized)(id).layer)[name];
  const box = (id !== null && doc.placed.get(id)) || doc;
  const previewed = state.preview?.changes.find((change) => change.id === id)?.fields ?? {};

  /** @type {Field["apply"]} */
  function apply(change, { source, text, manner, asset }) {
    const owner = reference.id;
    const run = manner && `${owner}/${idOf(source)}`;
    if (run) lastTyped = { run, text };
    /** @param {Problem} problem */
    function onRefusal(problem) {
      if (run !== lastTyped.run || text === lastTyped.text)
        mark(source, reasonOf(problem, owner, name), text);
    }
    /** @param {Scene} scene */
    function enter(scene) {
      const target = owner === null ? scene : finder(scene)(owner).layer;
      assign(target, { [name]: change(target[name]) });
      if (name === "image" && asset) suitImage(target, asset);
      if (Array.isArray(target.text) && name !== "text") target.text = yielding(target.text, name);
      besides?.(target, scene);
    }
    unmark(source);
    if (manner === "sliding")
      return update({ preview: { changes: [{ id: owner, fields: { [name]: change(fields[name]) } }] } });
    if (session === state.session) update({ preview: null });
    const write = () => session.edit(enter, { onRefusal, isTyped: true, run });
    try {
      if (name === "id" && owner !== null) session.renameLayer(owner, change(owner), { onRefusal });
      else arrange(session, owner, name, change, write)?.catch((error) => onRefusal(Problem.caught(error)));
      if (name === "depth" && owner !== null && session === state.session) notePutBehind([owner], true);
    } catch (error) {
      onRefusal(Problem.caught(error));
    }
  }

  return {
    name,
    path: [name === "id" ? "name" : name],
    schema: schemas[id === null ? "Scene" : "Layer"].properties[name],
    value: name in previewed ? previewed[name] : hasShare(written) ? written : fields[name],
    required:
      id === null
        ? name === "width" || name === "height"
        : name === "id" || name === kindOf(/** @type {Layer} */ (fields)),
    fallback: { width: tidy(box.width), height: tidy(box.height), weight: REGULAR_WEIGHT, padding: 0 }[name],
    presets: presetsFor(box, fields),
    isSliding: name in previewed,
    session,
    isShown: () =>
      session === state.session &&
      state.selection.length < 2 &&
      (state.selection[0] ?? null) === reference.id,
    show() {
      const selection = reference.id === null ? [] : [reference.id];
      if (session === state.session && selection.every((one) => session.doc.layers.has(one)))
        update({ selection });
    },
    apply,
  };
}
