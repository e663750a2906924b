// Dragging a row of the layer list. A finger drags by the thumbnail, and scrolls by the rest.

import { measured } from "../actions.js";
import { relocate } from "../scene/grouping.js";
import { layerOf, placeOf, selectedRoots, state } from "../state.js";
import { inTurn } from "../turns.js";

const SLACK = 5;

/**
 * Where some layers would go if they were dropped now.
 * @param {string[]} ids
 * @param {PointerEvent} event
 */
function landing(ids, { clientX, clientY }) {
  const row = /** @type {HTMLElement | null} */ (
    document.elementFromPoint(clientX, clientY)?.closest("[data-layer]")
  );
  const target = row?.dataset.layer;
  if (!row || !target || [target, ...placeOf(target).groups].some((id) => ids.includes(id))) return null;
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
  const ids = state.selection.includes(id) ? selectedRoots() : [id];
  const done = new AbortController();
  /** @type {ReturnType<typeof landing>} */
  let place = null;

  /** @param {PointerEvent} event */
  function move(event) {
    if (Math.abs(event.clientY - press.clientY) > SLACK) button.classList.add("lifted");
    place?.row.removeAttribute("data-landing");
    place = button.classList.contains("lifted") ? landing(ids, event) : null;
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
    if (event.type === "pointerup") inTurn(measured(() => relocate(ids, where, target)));
  }

  addEventListener("pointermove", move, { signal: done.signal });
  addEventListener("pointerup", end, { signal: done.signal });
  addEventListener("pointercancel", end, { signal: done.signal });
}
