// Ties a field of the form to one scene and one layer. It stays tied to them, whatever is selected, renamed or
// opened before its value is entered.

import { tidy } from "../scene/geometry.js";
import { notePutBehind } from "../scene/ordering.js";
import { Box } from "../scene/placement.js";
import { assign, finder, kindOf } from "../scene/tree.js";
import { Problem } from "../service/problem.js";
import { state, update } from "../state.js";
import { mark, unmark } from "./mistakes.js";
import { schemas } from "./schema.js";
import { presetsFor } from "./sections.js";
import { idOf } from "./words.js";

const REGULAR_WEIGHT = 400;

/**
 * The fields to set for one value. Some take the place of others, and the layer should not jump.
 * @type {(layer: Layer, placed: Placed, name: string, value: Json) => Fields}
 */
function fieldsFor(layer, placed, name, value) {
  if (name !== "corners" || (value && layer.corners)) return { [name]: value };
  return new Box(layer, placed)[value ? "asCorners" : "withoutCorners"]();
}

/** The service names the layer and the field, which the place of the message already does. @type {(problem: Problem, owner: Owner, name: string) => string} */
function reasonOf({ message, document: { layer = null, field = "", cause } }, owner, name) {
  const isOwn = cause && layer === owner && field?.split(/[.[]/)[0] === name;
  return isOwn ? cause[0].toUpperCase() + cause.slice(1) : message;
}

/** @type {(session: Session, id: Owner, name: string) => Field} */
export function fieldOf(session, id, name) {
  const { doc } = session;
  const reference = id === null ? { id } : session.reference(id);
  const fields = id === null ? doc.scene : /** @type {Layer} */ (doc.layers.get(id));
  const box = (id !== null && doc.placed.get(id)) || doc;
  const previewed = state.preview?.changes.find((change) => change.id === id)?.fields ?? {};

  /** @type {Field["apply"]} */
  function apply(change, { source, text, manner }) {
    const owner = reference.id;
    const onRefusal = (/** @type {Problem} */ problem) => mark(source, reasonOf(problem, owner, name), text);
    /** @param {Scene} scene */
    function set(scene) {
      if (owner === null) return assign(scene, { [name]: change(scene[name]) });
      const { layer } = finder(scene)(owner);
      assign(
        layer,
        fieldsFor(layer, /** @type {Placed} */ (session.doc.placed.get(owner)), name, change(layer[name])),
      );
    }
    unmark(source);
    if (manner === "sliding")
      return update({ preview: { changes: [{ id: owner, fields: { [name]: change(fields[name]) } }] } });
    if (session === state.session) update({ preview: null });
    try {
      if (name === "id" && owner !== null) session.renameLayer(owner, change(owner), { onRefusal });
      else session.edit(set, { onRefusal, run: manner && `${owner}/${idOf(source)}` });
      if (name === "depth" && owner !== null && session === state.session) notePutBehind([owner], true);
    } catch (error) {
      onRefusal(Problem.caught(error));
    }
  }

  return {
    name,
    path: [name === "id" ? "name" : name],
    schema: schemas[id === null ? "Scene" : "Layer"].properties[name],
    value: name in previewed ? previewed[name] : fields[name],
    required:
      id === null
        ? name === "width" || name === "height"
        : name === "id" || name === kindOf(/** @type {Layer} */ (fields)),
    fallback: { width: tidy(box.width), height: tidy(box.height), weight: REGULAR_WEIGHT }[name],
    presets: presetsFor(box, fields),
    isSliding: name in previewed,
    session,
    isShown: () =>
      session === state.session &&
      state.selection.length < 2 &&
      (state.selection[0] ?? null) === reference.id,
    apply,
  };
}
