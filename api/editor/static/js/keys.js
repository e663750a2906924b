// A key goes to what has the focus, if that has a use for it, and otherwise to the page.

import { state, watch } from "./state.js";

const TYPED_IN =
  "input:not([type=checkbox], [type=range], [type=color]), textarea, [contenteditable], dialog";
/** Where a key without Ctrl is more likely a slip than meant for the selected layers. */
const PANELS = "#properties, #scenes, #depthbar, .drawer";

/** The last press or focus was in a panel. A control that goes leaves the focus nowhere, and Safari gives a button none. */
let wasInPanel = false;

/** @type {(event: Event, selector: string) => boolean} */
const isIn = ({ target }, selector) => target instanceof Element && target.closest(selector) !== null;

/** @param {Event} event */
export const isInField = (event) => isIn(event, `${TYPED_IN}, select`);

/** @param {KeyboardEvent} event */
export const isCommand = (event) => nameOfKey(event).startsWith("Ctrl ");

/** @param {KeyboardEvent} event */
export const isTravel = (event) => /^Ctrl (Shift )?[ZY]$/.test(nameOfKey(event));

/** @param {KeyboardEvent} event */
function isTaken(event) {
  // A box of the form undoes only what it has not entered yet.
  if (isTravel(event) && isIn(event, "#properties"))
    return state.typing || isIn(event, ".json, [aria-invalid]");
  if (isIn(event, "select")) return !isCommand(event);
  if (event.key.startsWith("Arrow") && isIn(event, "[type=range]")) return true;
  return isIn(event, TYPED_IN) || (event.key === "Enter" && isIn(event, "button, a, summary"));
}

/** @param {KeyboardEvent} event */
export const isForPage = (event) =>
  !(event.defaultPrevented || isTaken(event) || document.querySelector(":popover-open"));

/** Whether it may add, delete or rearrange layers. @param {KeyboardEvent} event */
export const mayEdit = (event) =>
  isCommand(event) || !(event.target === document.body ? wasInPanel : isIn(event, PANELS));

export function followFocus() {
  for (const type of ["pointerdown", "focusin"])
    addEventListener(type, (event) => (wasInPanel = isIn(event, PANELS)), true);
  watch(["selection"], () => (wasInPanel = false));
}

/** As the table of actions writes it, such as "Ctrl Shift Z". @param {KeyboardEvent} event */
export function nameOfKey({ key, ctrlKey, altKey, metaKey, shiftKey }) {
  // With AltGr, which some keyboards need for brackets, Ctrl and Alt are both down.
  const command = (ctrlKey && !altKey) || metaKey;
  const name = key.length === 1 ? key.toUpperCase() : key;
  return command ? `Ctrl ${shiftKey ? "Shift " : ""}${name}` : name;
}
