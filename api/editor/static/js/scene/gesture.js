import { state, update } from "../state.js";
import { awaited, inTurn } from "../turns.js";
import { applyChanges } from "./commands.js";
import { steadied } from "./steadying.js";

/**
 * An edit that follows a pointer or a held key, and is made once, at its end.
 * Input may come before the gesture's turn does; only the latest counts.
 * @template Input
 * @param {() => Plan<Input> | Promise<Plan<Input>>} begin
 */
export function gesture(begin) {
  /** @type {Input | undefined} */
  let latest;
  /** @type {(() => void) | undefined} */
  let follow;
  /** @type {PromiseWithResolvers<boolean>} */
  const kept = Promise.withResolvers();

  inTurn(async () => {
    const { session } = state;
    if (!session) return;
    try {
      await awaited(session.measure());
      const [plan, { doc }] = [await begin(), session];
      /** @type {Change[]} */
      let changes = [];
      follow = () => {
        const preview = latest && plan.follow(latest);
        if (!preview) return;
        changes = steadied(doc, preview.changes);
        update({ preview: { ...preview, changes } });
      };
      follow();
      if (await kept.promise) await (latest ? applyChanges(changes) : plan.click?.());
    } finally {
      follow = undefined;
      update({ preview: null });
    }
  });

  return {
    /** @param {Input} input */
    move(input) {
      latest = input;
      follow?.();
    },
    finish: () => kept.resolve(true),
    cancel: () => kept.resolve(false),
  };
}
