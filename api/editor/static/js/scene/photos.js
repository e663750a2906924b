// What one click does with a photo: each is a few fields, on the selected layer and sometimes on its siblings.

import { looseSides } from "./flow.js";
import { bounds, tidy } from "./geometry.js";
import { crosses } from "./ordering.js";
import { backToFront, clippedTo, hasVaryingDepth, holderOf, kindOf, nearestDepth } from "./tree.js";

/** @typedef {{label: string, isOn: boolean, changes: Change[]}} Treatment `changes` turn it on, or off if it is. */

/** How much of the range of depths lies before a photo's subject, and how much behind the rest of it. */
const MARGIN = 0.24;
const BETWEEN = 0.5;

/** The images that it overlaps, the nearest under it first and then those over it. @type {(doc: Doc, layer: Layer) => Layer[]} */
function photosAt(doc, layer) {
  const boundsOf = (/** @type {Layer} */ { id }) =>
    bounds(/** @type {Placed} */ (doc.placed.get(id)).corners);
  const [order, [least, most]] = [backToFront(holderOf(doc, layer.id)), boundsOf(layer)];
  const at = order.indexOf(layer);
  const over = kindOf(layer) === "image" ? [] : order.slice(at + 1);
  return [...order.slice(0, at).reverse(), ...over].filter((other) => {
    const [from, to] = boundsOf(other);
    return (
      other.image &&
      !clippedTo(other) &&
      [0, 1].every((axis) => from[axis] < most[axis] && least[axis] < to[axis])
    );
  });
}

/** The other layers stay before or behind all of the photo, in their order. @type {(holder: Scene, layer: Layer, photo: Layer) => Treatment} */
function behindSubject(holder, layer, photo) {
  const isOn =
    crosses(holder, layer, photo) && nearestDepth(layer) > MARGIN && nearestDepth(layer) < 1 - MARGIN;
  /** @type {Change[]} */
  const changes = [{ id: layer.id, fields: { depth: isOn ? 0 : BETWEEN } }];
  if (!hasVaryingDepth(photo)) {
    const order = backToFront(holder);
    for (const [at, other] of order.entries()) {
      if (other === layer || clippedTo(other) || hasVaryingDepth(other)) continue;
      const depth = tidy(MARGIN * nearestDepth(other) + (at < order.indexOf(photo) ? 1 - MARGIN : 0), 4);
      changes.push({ id: other.id, fields: { depth: other === photo ? "subject" : depth } });
    }
  }
  return { label: "Put behind the subject", isOn, changes };
}

/** Those that make sense for a layer where it lies. @type {(doc: Doc, layer: Layer) => Treatment[]} */
export function treatmentsOf(doc, layer) {
  /** @type {(label: string, isOn: unknown, on: Fields, off: Fields) => Treatment} */
  const own = (label, isOn, on, off) => ({
    label,
    isOn: Boolean(isOn),
    changes: [{ id: layer.id, fields: isOn ? off : on }],
  });
  const [holder, [photo]] = [holderOf(doc, layer.id), photosAt(doc, layer)];
  /** @type {Treatment[]} */
  const treatments = [];
  if (layer.image) {
    const shadows = [layer.shadow ?? []].flat();
    const cast = shadows.filter(({ contact }) => !contact);
    treatments.push(
      own("Remove the background", layer.cutout, { cutout: true, key: null }, { cutout: null }),
      own(
        "Keep the subject in view",
        layer.focus === "auto",
        // A trimmed photo is all subject, so none of it may be cropped.
        {
          fit: layer.trim ? "contain" : "cover",
          focus: "auto",
          ...(!layer.corners && looseSides(doc, layer)),
        },
        { focus: null },
      ),
      own(
        "Add a contact shadow",
        cast.length < shadows.length,
        { shadow: [{ contact: true }, ...cast] },
        { shadow: cast.length ? cast : null },
      ),
    );
  }
  if (kindOf(layer) === "adjust" || hasVaryingDepth(layer)) return treatments;
  if (photo && holder.order !== "listed" && !clippedTo(layer))
    treatments.push(behindSubject(holder, layer, photo));
  const cloth = layer.printed_on ?? photo?.id;
  if (cloth) {
    const printed = { printed_on: cloth, clip: null, displace: null };
    treatments.push(own(`Print on ${cloth}`, layer.printed_on, printed, { printed_on: null }));
  }
  return treatments;
}
