// Files that the service does not have yet outlive the page, as unstored edits do: the tab's own storage lists
// them, a page that is closing moves the list to the browser's, and the next page takes it from there.

import { shelve, unshelve } from "./shelf.js";

const PREFIX = "compositor-waiting/";

/**
 * With `layer` it is to be one, in that scene or else in a new one.
 * @typedef {import("./layers.js").Addition & {layer?: {scene?: string}}} Waiting
 */

/** @param {Storage} storage */
const keysIn = (storage) => Object.keys(storage).filter((key) => key.startsWith(PREFIX));

let count = 0;

/** Keeps it until the function that this returns is called. @param {Waiting} waiting */
export function keep(waiting) {
  // They sort in the order in which they came.
  const key = `${PREFIX}${Date.now()}-${String(count++).padStart(6, "0")}-${Math.random()}`;
  sessionStorage.setItem(key, "");
  shelve(key, waiting);
  return () => release(key);
}

/** Takes over what earlier pages have left. */
export async function takeWaiting() {
  addEventListener("pagehide", () => {
    for (const key of keysIn(sessionStorage)) {
      localStorage.setItem(key, "");
      sessionStorage.removeItem(key);
    }
  });
  const keys = [...keysIn(sessionStorage), ...keysIn(localStorage)].sort();
  for (const key of keys) {
    sessionStorage.setItem(key, "");
    localStorage.removeItem(key);
  }
  /** @type {(Waiting | undefined)[]} */
  const found = await Promise.all(keys.map(unshelve));
  return keys.map((key, at) => ({ waiting: found[at], release: () => release(key) }));
}

/** @param {string} key */
function release(key) {
  sessionStorage.removeItem(key);
  shelve(key, null);
}
