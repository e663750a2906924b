// Two ways to keep asynchronous work in order.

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
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
}

/** All that changes the open scene waits here, so that each edit starts from what the last one did. */
export const inTurn = line();
