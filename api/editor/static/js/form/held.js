import { Directive, directive, noChange } from "../lit.js";
import { update } from "../state.js";

/** The control that holds typing, or a slide, which has not been entered. @type {EventTarget | null} */
let dirty = null;

/** @param {EventTarget | null} control */
export function hold(control) {
  dirty = control;
  update({ typing: control instanceof Element && control.matches("#properties input") });
}

/** What each control would show if it were not held. @type {WeakMap<EventTarget, string>} */
const entered = new WeakMap();

/** @param {Event} event */
function input(event) {
  const control = /** @type {HTMLInputElement} */ (event.target);
  hold(entered.get(control) === control.value ? null : control);
}

addEventListener("input", input, true);
for (const type of ["change", "focusout"]) addEventListener(type, () => hold(null), true);

/** Binds a control's value, but never under the user's fingers: another edit may land while they type. */
export const held = directive(
  class extends Directive {
    /** @param {unknown} _value */
    render(_value) {
      return noChange;
    }

    /** @type {(part: Json, values: unknown[]) => unknown} */
    update({ element }, [value]) {
      const text = String(value ?? "");
      entered.set(element, text);
      if (dirty !== element && element.value !== text) element.value = text;
      return noChange;
    }
  },
);
