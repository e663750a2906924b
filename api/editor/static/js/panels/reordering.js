// Dragging a row of the layer list. A finger drags by the thumbnail, and scrolls by the rest.

import { relocate } from "../scene/grouping.js";
import { layerOf, placeOf } from "../state.js";
import { inTurn } from "../tasks.js";

const SLACK = 5;

/**
 * Where a layer would go if it were dropped now.
 * @param {string} id
 * @param {PointerEvent} event
 */
function landing(id, { clientX, clientY }) {
  const row = /** @type {HTMLElement | null} */ (
    document.elementFromPoint(clientX, clientY)?.closest("[data-layer]")
  );
  const target = row?.dataset.layer;
  if (!row || !target || [target, ...placeOf(target).groups].includes(id)) return null;
  const { top, height } = row.getBoundingClientRect();
  const share = (clientY - top) / height;
  /** @type {"above" | "below" | "inside"} */
  const where =
    layerOf(target).layers && Math.abs(share - 0.5) < 0.25 ? "inside" : share < 0.5 ? "above" : "below";
  return { row, target, where };
}

/** @type {(id: string, press: PointerEvent) => void} */
export function startReordering(id, press) {
  if (press.button !== 0) return;
  const button = /** @type {HTMLElement} */ (press.currentTarget);
  const done = new AbortController();
  /** @type {ReturnType<typeof landing>} */
  let place = null;

  /** @param {PointerEvent} event */
  function move(event) {
    if (Math.abs(event.clientY - press.clientY) > SLACK) button.classList.add("lifted");
    place?.row.removeAttribute("data-landing");
    place = button.classList.contains("lifted") ? landing(id, event) : null;
    place?.row.setAttribute("data-landing", place.where);
    place?.row.scrollIntoView({ block: "nearest" });
  }

  /** @param {PointerEvent} event */
  function end(event) {
    done.abort();
    button.classList.remove("lifted");
    if (!place) return;
    const { row, where, target } = place;
    row.removeAttribute("data-landing");
    if (event.type === "pointerup") inTurn(() => relocate(id, where, target));
  }

  addEventListener("pointermove", move, { signal: done.signal });
  addEventListener("pointerup", end, { signal: done.signal });
  addEventListener("pointercancel", end, { signal: done.signal });
}
