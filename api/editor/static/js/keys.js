// Keys work wherever the focus is, unless what has it has a use for them.

const TAKES_ALL =
  "input:not([type=checkbox], [type=range], [type=color]), textarea, select, [contenteditable], dialog";

/** @param {Event} event */
export const isInField = ({ target }) => target instanceof Element && target.closest(TAKES_ALL) !== null;

/** @param {KeyboardEvent} event */
export function isForPage(event) {
  const slides =
    event.key.startsWith("Arrow") && event.target instanceof Element && event.target.matches("[type=range]");
  const presses =
    event.key === "Enter" && event.target instanceof Element && event.target.matches("button, a, summary");
  return !(
    presses ||
    event.defaultPrevented ||
    slides ||
    isInField(event) ||
    document.querySelector(":popover-open")
  );
}

/** As the table of actions writes it, such as "Ctrl Shift Z". @param {KeyboardEvent} event */
export function nameOfKey({ key, ctrlKey, altKey, metaKey, shiftKey }) {
  // With AltGr, which some keyboards need for brackets, Ctrl and Alt are both down.
  const command = (ctrlKey && !altKey) || metaKey;
  const name = key.length === 1 ? key.toUpperCase() : key;
  return command ? `Ctrl ${shiftKey ? "Shift " : ""}${name}` : name;
}
