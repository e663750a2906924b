import { Directive, directive, noChange } from "../lit.js";

/** The controls that hold typing which has not been committed. */
const dirty = new WeakSet();
addEventListener("input", ({ target }) => target && dirty.add(target), true);
for (const type of ["change", "focusout"])
  addEventListener(type, ({ target }) => target && dirty.delete(target), true);

/** Binds a control's value, but never under the user's fingers: an earlier edit may land while they type. */
export const held = directive(
  class extends Directive {
    /** @param {unknown} _value */
    render(_value) {
      return noChange;
    }

    /** @type {(part: Json, values: unknown[]) => unknown} */
    update({ element }, [value]) {
      const text = String(value ?? "");
      if (!dirty.has(element) && element.value !== text) element.value = text;
      return noChange;
    }
  },
);
