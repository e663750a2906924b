import { state, update } from "../state.js";
import { inTurn } from "../tasks.js";
import { applyChanges } from "./session.js";

/**
 * An edit that follows a pointer or a held key, and is stored once, at its end.
 * Input may come before the gesture's turn does; only the latest counts.
 * @template Input
 * @param {() => Plan<Input> | Promise<Plan<Input>>} begin
 */
export function gesture(begin) {
  /** @type {Input | undefined} */
  let latest;
  /** @type {Plan<Input> | undefined} */
  let plan;
  /** @type {PromiseWithResolvers<boolean>} */
  const kept = Promise.withResolvers();

  function follow() {
    const preview = latest && plan?.follow(latest);
    if (preview) update({ preview });
  }

  inTurn(async () => {
    if (!state.doc) return;
    try {
      plan = await begin();
      follow();
      const isKept = await kept.promise;
      const { click } = plan;
      plan = undefined;
      if (isKept) await (latest ? applyChanges(state.preview?.changes ?? []) : click?.());
    } finally {
      update({ preview: null });
    }
  });

  return {
    /** @param {Input} input */
    move(input) {
      latest = input;
      follow();
    },
    finish: () => kept.resolve(true),
    cancel: () => kept.resolve(false),
  };
}
