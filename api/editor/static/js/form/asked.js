// What the form needs to know from the service. It is drawn without that first, and again with the answer.

import { persist } from "../service/http.js";
import { Problem } from "../service/problem.js";

/** Dispatches `change` at each answer. */
export const answers = new EventTarget();

/**
 * Asks once for each key. The answer is undefined until it has come, and stays so if the question is refused.
 * @template Key, Answer
 * @param {(key: Key) => Promise<Answer>} ask
 * @param {{has(key: Key): boolean, get(key: Key): Answer | undefined, set(key: Key, answer: Answer | undefined): unknown}} [known]
 * @returns {(key: Key) => Answer | undefined}
 */
export const asked =
  (ask, known = new Map()) =>
  (key) => {
    if (!known.has(key)) {
      known.set(key, undefined);
      persist(() => ask(key)).then((answer) => {
        known.set(key, answer);
        answers.dispatchEvent(new Event("change"));
      }, Problem.caught);
    }
    return known.get(key);
  };
