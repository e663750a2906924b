// Ways to keep asynchronous work in order.

/** A line in which each task starts when the one before has ended, well or badly. */
export function line() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /** @type {<T>(task: () => T | Promise<T>) => Promise<T>} */
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    // A promise of its own, so that a failure which the caller ignores still counts as unhandled.
    return result.then((value) => value);
  };
}

/**
 * Runs `task` one at a time. However many calls come while it runs, one more run answers them all.
 * @param {() => Promise<void>} task
 */
export function newestOnly(task) {
  /** @type {Promise<void> | null} */
  let running = null;
  let wanted = false;
  async function run() {
    try {
      do {
        wanted = false;
        await task();
      } while (wanted);
    } finally {
      running = null;
    }
  }
  return () => {
    wanted = true;
    running ??= Promise.resolve().then(run);
    return running;
  };
}

/** @type {(milliseconds: number) => Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** How long to wait after this many failures in a row, in milliseconds. @param {number} failures */
export const backoff = (failures) => Math.min(3000, 125 * 2 ** failures);
