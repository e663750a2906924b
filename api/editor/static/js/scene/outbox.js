// The edits to one scene that the service does not have yet. Each stays here until it is stored or refused.

import { notify } from "../notices.js";
import { requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { backoff, newestOnly, pause } from "../tasks.js";
import { applied, difference, same, sets } from "./edits.js";
import { holdersIn, keysIn, ledgerOf, newKey, sceneOf } from "./ledger.js";
import { steadiedByEngine } from "./resteadying.js";
import { traced } from "./tracing.js";

/** Doubled after each try that is not answered, for a service that is only slow. */
const PATIENCE_MS = 5000;
/** How many of the revisions that were missed are read, to follow the layers through them. */
const MOST_TRACED = 30;

/**
 * All that must outlive a reload.
 * @typedef {object} Kept
 * @property {Stored} stored The latest revision that is known here.
 * @property {[string, Fields][]} [base] Its ledger. By default each layer's key is its id.
 * @property {Edit[]} edits
 * @property {{name: string | null} | null} [naming] A new name, which is no part of a revision.
 * @property {{scene: Scene, count: number, once: string, isRepeat?: boolean} | null} sent
 *   The first edits, sent and not answered yet.
 *
 * @typedef {object} Listener
 * @property {() => void} changed
 * @property {(meeting: import("./clashes.js").Meeting) => void} overtaken Someone else has stored an edit.
 * @property {(edit: Edit, problem: Problem) => void} refused
 */

export class Outbox {
  /** Why the service does not have the edits, while that is worth another try. */
  trouble = "";
  /** The scene has been deleted. */
  isGone = false;
  #listener;

  /**
   * @param {Kept} kept
   * @param {Listener} listener
   */
  constructor({ stored, base, edits, sent, naming }, listener) {
    this.stored = stored;
    this.base = base ? new Map(base) : ledgerOf(stored.scene, (id) => id);
    this.edits = edits;
    this.sent = sent;
    this.naming = naming;
    this.#listener = listener;
  }

  get isEmpty() {
    return !this.edits.length && !this.naming;
  }

  /** As it will be when all is stored. */
  get ledger() {
    return this.#after(this.edits.length);
  }

  /** @param {number} count Of the first edits. */
  #after(count) {
    return this.edits.slice(0, count).reduce(applied, this.base);
  }

  /** @returns {Kept} */
  toJSON() {
    return {
      stored: this.stored,
      base: [...this.base],
      edits: this.edits,
      sent: this.sent,
      naming: this.naming,
    };
  }

  /** How many of the first edits are on their way, and can no longer be replaced. */
  #leaving = 0;

  /** Takes back the last edit, if it is this one and has not left. @param {Edit} edit */
  withdraw(edit) {
    const isHere = this.edits.at(-1) === edit && this.edits.length > (this.sent?.count ?? this.#leaving);
    if (isHere) this.edits.pop();
    return isHere;
  }

  send = newestOnly(async () => {
    for (let failures = 0; !this.isEmpty && !this.isGone; ) {
      // What has piled up goes at once. If that is refused, single edits show which is at fault.
      this.#leaving = this.sent?.count ?? (this.trouble && this.#canGoAtOnce() ? this.edits.length : 1);
      try {
        const patience = PATIENCE_MS * 2 ** Math.min(failures, 4);
        await (this.edits.length ? this.#store(patience) : this.#storeName(patience));
        failures = 0;
        this.trouble = "";
      } catch (error) {
        failures++;
        this.#fail(Problem.caught(error));
      }
      this.#leaving = 0;
      this.#listener.changed();
      if (this.trouble) await pause(backoff(failures));
    }
  });

  /** Whether other tabs could still tell which layer has become which. */
  #canGoAtOnce() {
    const { base, ledger } = this;
    const survivors = (/** @type {Ledger} */ one) =>
      Object.fromEntries([...keysIn(one, base)].filter(([, key]) => base.has(key)));
    return same(survivors(ledger), survivors(traced(base, sceneOf(ledger, base))));
  }

  /** Takes up what another tab or program has stored meanwhile. */
  refresh = newestOnly(async () => {
    if (this.edits.length) return;
    const known = this.stored;
    try {
      const latest = await this.#readLatest();
      if (!this.edits.length && this.stored === known) this.#rebase(latest);
    } catch (error) {
      this.isGone ||= Problem.caught(error).document.status === 404;
    }
    this.#listener.changed();
  });

  /** By way of the revisions between, since one step at a time is easy to trace. @param {number} [patience] */
  async #readLatest(patience) {
    let [base, { id, revision }] = [this.base, this.stored];
    /** @type {(revision?: number) => Promise<Stored>} */
    const read = (revision) => requestJson("GET", scenePath(id), { patience, query: { revision } });
    const stored = await read();
    const step = Math.ceil((stored.revision - revision) / MOST_TRACED);
    while (step > 0 && revision + step < stored.revision) {
      revision += step;
      const between = await read(revision).catch(unlessForgotten);
      if (between) base = traced(base, between.scene);
    }
    return { stored, base: traced(base, stored.scene) };
  }

  /**
   * A request with no answer may have been stored all the same. It is sent again unchanged, and counts once.
   * @param {number} patience
   */
  async #store(patience) {
    const [{ id, revision }, edited] = [this.stored, this.#after(this.#leaving)];
    if (this.sent) this.sent.isRepeat = true;
    else {
      const scene = await steadiedByEngine(sceneOf(this.base), sceneOf(edited, this.base), patience);
      this.sent = { scene, count: this.#leaving, once: newKey() };
      this.#listener.changed();
    }
    const { scene, count, once } = this.sent;
    let stored;
    try {
      stored = await requestJson("PUT", scenePath(id), { json: scene, revision, once, patience });
    } catch (error) {
      if (Problem.caught(error).document.status !== 412) throw error;
      return this.#rebase(await this.#readLatest(patience));
    }
    const keys = keysIn(edited, this.base);
    const base = new Map([...edited, ...ledgerOf(stored.scene, (id) => keys.get(id) ?? newKey())]);
    Object.assign(this, { stored, base, edits: this.edits.slice(count), sent: null });
  }

  /** @param {number} patience */
  async #storeName(patience) {
    const json = this.naming;
    try {
      this.stored.name = (await requestJson("PATCH", scenePath(this.stored.id), { json, patience })).name;
    } catch (error) {
      const { isPassing, document, message } = Problem.caught(error);
      if (isPassing || document.status === 404) throw error;
      notify({ subject: "The name was refused.", text: message, failed: true });
    }
    if (this.naming === json) this.naming = null;
  }

  /** Puts the edits on top of someone else's revision. @param {{stored: Stored, base: Ledger}} latest */
  #rebase({ stored, base }) {
    const [old, before, theirs] = [this.base, this.ledger, difference(this.base, base)];
    // What was changed here and changed back leaves theirs alone.
    const counts = (/** @type {FieldChange} */ { key, name }) =>
      name === "layers" ||
      !same(old.get(key)?.[name], before.get(key)?.[name]) ||
      !sets(theirs, { key, name });
    for (const edit of this.edits) edit.splice(0, edit.length, ...edit.filter(counts));
    // A program may go through any number of layers. Those that it has deleted are kept only for an edit to them.
    const [was, is] = [old, base].map(holdersIn);
    for (const [key, { id }] of base)
      if (id && !is.has(key) && (!old.has(key) || (was.has(key) && !this.edits.length))) base.delete(key);
    Object.assign(this, { stored, base, sent: null });
    this.#listener.overtaken({ theirs, stored: base, before, after: this.ledger });
  }

  /** @param {Problem} problem */
  #fail(problem) {
    const { status } = problem.document;
    this.trouble = problem.isPassing ? problem.message : "";
    // The service's own answer to a first try shows that nothing was stored.
    // A later edit may remove the cause, so the next try takes those along.
    if (!problem.isPassing || (problem.document.type && !this.sent?.isRepeat)) this.sent = null;
    if (status === 404) this.isGone = true;
    else if (!problem.isPassing && this.#leaving === 1)
      this.#listener.refused(this.edits.splice(0, 1)[0], problem);
  }
}

/** The service keeps only so many revisions. @param {unknown} error */
function unlessForgotten(error) {
  if (Problem.caught(error).isPassing) throw error;
  return null;
}
