// After layers have been rearranged, measures them, and puts back those that should not have moved.
// So an edit need only say what holds a layer, and none has to foresee what the engine makes of that.

import { flows } from "./flow.js";
import { minus, plus, tidy } from "./geometry.js";
import { setFields } from "./looking.js";
import { inOwnTerms } from "./pins.js";
import { Box } from "./placement.js";
import { turnsOnItsBox } from "./steadying.js";
import { measure } from "./stills.js";
import { holderOf, kindOf } from "./tree.js";

/** In pixels. Stored numbers are no finer. */
const HAIR = 0.02;
/** A correction changes the box of a group that hugs it, which takes another round. */
const MOST_ROUNDS = 6;

/** Any other group is seen only by its children. @param {Layer} layer */
const hasOwnBox = ({ layers, layout, background }) => Boolean(!layers || layout || background);

/** @type {(before: Doc, now: Doc, id: string) => Change | undefined} */
function resized(before, now, id) {
  const [was, box] = [Box.of(before, id), Box.of(now, id)];
  const { layer, placed, position } = box;
  if (!hasOwnBox(layer) || (layer.layout && !was.layer.layout)) return;
  // The engine rounds a text's box up, unless it is pinned or in a row or column.
  const slack = kindOf(layer) === "text" ? 1 : HAIR;
  // The width comes first, since the height may follow from it.
  const size = /** @type {const} */ (["width", "height"]).find(
    (side) => Math.abs(was.placed[side] - placed[side]) > slack,
  );
  if (!size) return;
  // Rounded up, so that a text does not wrap.
  const length = Math.ceil(tidy(was.placed[size] * 100)) / 100;
  const wanted = size === "width" ? { width: length, x: position[0] } : { height: length, y: position[1] };
  // A row or column had shown it whole, in a box of other proportions.
  const isContained = was.flows && layer.image && !layer.fit && size === "height";
  return { id, fields: { ...inOwnTerms(box, wanted), ...(isContained && { fit: "contain" }) } };
}

/** @type {(before: Doc, now: Doc, ids: string[]) => Change[]} */
function corrections(before, now, ids) {
  const around = new Set(
    [before, now].flatMap(({ placed }) => ids.flatMap((id) => placed.get(id)?.groups ?? [])),
  );
  const isKnown = (/** @type {Layer} */ layer) =>
    kindOf(layer) !== "adjust" &&
    [before, now].every(({ placed }) => placed.has(layer.id) && !placed.get(layer.id)?.isGuess);
  /** What is pinned in a group would follow that group's new box. @param {Layer} layer */
  const isHeld = ({ id, pin }) => ids.includes(id) || (pin && around.has(holderOf(now, id).id));
  const isConcerned = (/** @type {Layer} */ layer) => isHeld(layer) || around.has(layer.id);
  /** The layers by which a group is seen to have moved. @type {(group: Layer, takesAny: boolean) => Layer[]} */
  const witnesses = ({ layers = [], layout }, takesAny) =>
    (layout ? [] : layers)
      .filter((child) => takesAny || !isConcerned(child))
      .flatMap((child) => (hasOwnBox(child) && !around.has(child.id) ? child : witnesses(child, takesAny)))
      .filter(isKnown);

  /** @type {(layer: Layer) => Layer | undefined} */
  function witnessOf(layer) {
    if (isHeld(layer) && hasOwnBox(layer) && isKnown(layer)) return layer;
    if (!isConcerned(layer)) return;
    return (
      witnesses(layer, false)[0] ??
      (isHeld(layer) || turnsOnItsBox(layer) ? witnesses(layer, true)[0] : undefined)
    );
  }

  /** @type {(holder: Scene | Layer, carried: Point) => Change[]} */
  const inside = (holder, carried) =>
    (holder.layers ?? []).flatMap((layer) => {
      const witness = flows(layer, holder) ? undefined : witnessOf(layer);
      if (!witness) return inside(layer, carried);
      const resizing = witness === layer && resized(before, now, layer.id);
      if (resizing) return resizing;
      const [was, is] = [before, now].map((doc) => Box.of(doc, witness.id).placed.corners[0]);
      const shift = minus(minus(was, is), carried);
      if (Math.hypot(...shift) < HAIR) return inside(layer, carried);
      return [Box.of(now, layer.id).moved(shift), ...inside(layer, plus(carried, shift))];
    });
  return inside(now.pose, [0, 0]);
}

/**
 * @param {Scene} still It is corrected in place.
 * @param {Doc} before
 * @param {string[]} ids The layers that must lie as they did. So must the others in their groups.
 * @param {Doc} open The scene that it is a still of.
 */
export async function settle(still, before, ids, open) {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const changes = corrections(before, await measure(still, open), ids);
    if (!changes.length) return;
    setFields(still, changes);
  }
}
