// The edits to one scene that the service does not have yet. Each stays here until it is stored or refused.

import { notify } from "../notices.js";
import { requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { backoff, newestOnly, pause } from "../tasks.js";
import { applied, difference, made, same, withIds } from "./edits.js";
import { steadiedByEngine } from "./steadying.js";
import { freeId, walk } from "./tree.js";

/** Doubled after each try that is not answered, for a service that is only slow. */
const PATIENCE_MS = 5000;

/**
 * All that must outlive a reload.
 * @typedef {object} Kept
 * @property {Stored} stored The latest revision that is known here.
 * @property {Edit[]} edits
 * @property {{name: string | null} | null} [naming] A new name, which is no part of a revision.
 * @property {{scene: Scene, count: number, isRepeat?: boolean} | null} sent
 *   The first edits, sent and not answered yet.
 *
 * @typedef {object} Listener
 * @property {() => void} changed
 * @property {(theirs: Edit, renames: Map<string, string>) => void} overtaken Someone else has stored an edit.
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
  constructor({ stored, edits, sent, naming }, listener) {
    this.stored = withLayers(stored);
    this.edits = edits;
    this.sent = sent;
    this.naming = naming;
    this.#listener = listener;
  }

  get isEmpty() {
    return !this.edits.length && !this.naming;
  }

  /** As it will be when all is stored. */
  get scene() {
    return this.edits.reduce(applied, this.stored.scene);
  }

  /** @returns {Kept} */
  toJSON() {
    return { stored: this.stored, edits: this.edits, sent: this.sent, naming: this.naming };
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
      this.#leaving = this.sent?.count ?? (this.trouble ? this.edits.length : 1);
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

  /** Takes up what another tab or program has stored meanwhile. */
  refresh = newestOnly(async () => {
    if (this.edits.length) return;
    try {
      const stored = await this.#read();
      if (!this.edits.length && stored.revision >= this.stored.revision) this.#rebase(stored);
    } catch (error) {
      this.isGone ||= Problem.caught(error).document.status === 404;
    }
    this.#listener.changed();
  });

  /** @type {(patience?: number, revision?: number) => Promise<Stored>} */
  async #read(patience, revision) {
    return withLayers(await requestJson("GET", scenePath(this.stored.id), { patience, query: { revision } }));
  }

  /**
   * A request with no answer may have been stored all the same. It is sent again unchanged, for the same
   * revision, so it counts once at most, and the scene's next revision then shows whether it did.
   * @param {number} patience
   */
  async #store(patience) {
    const { id, revision, scene: before } = this.stored;
    if (this.sent) this.sent.isRepeat = true;
    else {
      const edited = this.edits.slice(0, this.#leaving).reduce(applied, before);
      this.sent = { scene: await steadiedByEngine(before, edited, patience), count: this.#leaving };
      this.#listener.changed();
    }
    const { scene, count, isRepeat } = this.sent;
    let stored;
    try {
      stored = withLayers(await requestJson("PUT", scenePath(id), { json: scene, revision, patience }));
    } catch (error) {
      if (Problem.caught(error).document.status !== 412) throw error;
      const latest = await this.#read(patience);
      const isFurtherOn = isRepeat && latest.revision > revision + 1;
      const next = isFurtherOn ? await this.#read(patience, revision + 1).catch(unlessForgotten) : latest;
      if (next && same(asEdited(next.scene), asEdited(scene))) this.#acknowledge(next, count);
      return this.#rebase(latest);
    }
    this.#acknowledge(stored, count);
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

  /** @type {(stored: Stored, count: number) => void} */
  #acknowledge(stored, count) {
    Object.assign(this, { stored, edits: this.edits.slice(count), sent: null });
  }

  /** Puts the edits on top of someone else's revision. @param {Stored} stored */
  #rebase(stored) {
    const [before, base] = [this.scene, this.stored.scene];
    const [old, theirs] = [base, stored.scene].map(({ layers }) => new Set(walk(layers).map(({ id }) => id)));
    const mine = new Set(this.edits.slice(this.sent?.isRepeat ? this.sent.count : 0).flatMap(made));
    // Where both sides have made a layer with the same id, the one made here gets another.
    const [taken, renames] = [theirs.union(mine).union(old), new Map()];
    for (const id of mine.intersection(theirs).difference(old))
      taken.add(renames.set(id, freeId(id, taken)).get(id));
    if (renames.size) this.edits = withIds(base, this.edits, renames);
    Object.assign(this, { stored, sent: null });
    this.#listener.overtaken(difference(before, this.scene), renames);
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

/** Without what the service writes into it. @type {(scene: Scene) => Scene} */
const asEdited = (scene) =>
  JSON.parse(
    JSON.stringify(scene, (name, value) =>
      ["kept_fonts", "kept_estimates"].includes(name) ? undefined : value,
    ),
  );

/** The service keeps only so many revisions. @param {unknown} error */
function unlessForgotten(error) {
  if (Problem.caught(error).isPassing) throw error;
  return null;
}

/** @type {(stored: Stored) => Stored} */
const withLayers = (stored) => ({ ...stored, scene: { ...stored.scene, layers: stored.scene.layers ?? [] } });
