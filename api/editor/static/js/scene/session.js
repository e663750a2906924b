// One scene that is being worked on. An edit shows at once, and goes to the outbox to be stored.
// A session goes on after another scene is opened, so whatever was begun in it also ends in it.

import { notify } from "../notices.js";
import { jsonOf } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { backoff, newestOnly } from "../tasks.js";
import { reportClashes, touched } from "./clashes.js";
import { docOf } from "./doc.js";
import { applied, difference, inverse, same, sets } from "./edits.js";
import { conform } from "./flow.js";
import { unpose } from "./keyframes.js";
import { asDeleted, holdersIn, idsIn, keysIn, ledgerOf, newKey, SCENE, sceneOf } from "./ledger.js";
import { look } from "./looking.js";
import { Outbox } from "./outbox.js";
import { restoreShares } from "./shares.js";
import { unsized } from "./sizes.js";

const MOST_UNDONE = 200;
/** Typing is stored when it pauses for this long. */
const TYPING_MS = 700;
const LAYOUT_PATIENCE_MS = 4000;

/**
 * @typedef {object} Manner
 * @property {string} [run] Edits in a row that give the same word here are one edit, as typing is.
 * @property {Change[]} [moves] Where boxes now lie, until the engine says.
 * @property {boolean} [isUnposed] It works on the scene itself, and sets no keyframes or overrides.
 * @property {boolean} [isTyped] A number means pixels, also where a share of the canvas stood.
 * @property {(problem: Problem) => void} [onRefusal] In place of a notice.
 */

export class Session {
  /** What Undo and Redo would take back. @type {Record<"undo" | "redo", Edit[]>} */
  steps = { undo: [], redo: [] };
  /** Files on their way to this scene. */
  uploads = 0;
  /** @type {{name: string, edit: Edit} | null} */
  #run = null;
  /** @type {WeakMap<Edit, Manner["onRefusal"]>} */
  #onRefusal = new WeakMap();
  /** By key. @type {Map<string, {id: string}>} */
  #references = new Map();
  /** Those of the layers on show, by id. */
  #keys;
  #timers = { send: 0, measure: 0 };
  #failedLayouts = 0;
  #announce;

  /**
   * @param {import("./outbox.js").Kept} kept
   * @param {(session: Session, renames?: Map<string, string>) => void} announce Called after every change.
   */
  constructor(kept, announce) {
    this.id = kept.stored.id;
    this.#announce = announce;
    this.outbox = new Outbox(kept, {
      changed: () => this.#adopt(),
      overtaken: (meeting) => this.#overtaken(meeting),
      refused: (edit, problem) => this.#refused(edit, problem),
    });
    const { ledger, base } = this.outbox;
    this.#keys = keysIn(ledger, base);
    this.doc = docOf(this.id, sceneOf(ledger, base), { overrides: {}, data: null, size: null, time: 0 });
  }

  get name() {
    const { naming, stored } = this.outbox;
    return naming ? naming.name : stored.name;
  }

  /** @param {string | null} name */
  rename(name) {
    this.outbox.naming = { name };
    this.outbox.send();
    this.#announce(this);
  }

  /**
   * Shows the scene with a row's values, at another size or at another time, which changes nothing in it.
   *
   * @param {Partial<View>} changes
   */
  show(changes) {
    const { scene, view, placed } = this.doc;
    this.doc = docOf(this.id, scene, { ...view, ...changes }, [...placed.values()]);
    this.measure();
    this.#announce(this);
  }

  /** Whether the service has the scene just as it is shown. */
  get isStored() {
    return !this.outbox.edits.length && !this.outbox.isGone;
  }

  /** Follows a layer through changes of its id. @param {string} id */
  reference(id) {
    const key = this.#keyOf(id);
    const reference = this.#references.get(key) ?? { id };
    this.#references.set(key, reference);
    return reference;
  }

  /**
   * Makes one edit: `change` gets a copy of the scene as it is posed, at the size on show.
   * @param {(scene: Scene) => void} change
   * @param {Manner} [manner]
   */
  edit(change, { run, moves, isUnposed, isTyped, onRefusal } = {}) {
    let scene = structuredClone(isUnposed ? this.doc.scene : this.doc.pose);
    change(scene);
    conform(scene);
    if (!isUnposed) {
      const shown = { ...this.doc, scene: this.doc.sized };
      unpose(scene, shown);
      restoreShares(scene, shown, isTyped);
      scene = unsized(scene, this.doc);
    }
    const [before, after] = [this.doc.scene, scene].map((one) => ledgerOf(one, (id) => this.#keyOf(id)));
    if (!difference(before, after).length) return;
    const sinceBefore = (/** @type {Edit} */ last) => difference(applied(before, inverse(last)), after);
    const last = run && this.#run?.name === run ? this.#run.edit : null;
    const edit = last && this.outbox.withdraw(last) ? sinceBefore(last) : difference(before, after);
    const continued = last && this.steps.undo.pop();
    this.#record(continued ? sinceBefore(continued) : edit);
    this.#onRefusal.set(edit, onRefusal);
    this.#post(edit, moves, run);
  }

  /** @type {(id: string, name: string, manner?: Manner) => void} */
  renameLayer(id, name, { onRefusal } = {}) {
    if (name === id) return;
    if (this.doc.layers.has(name)) throw new Problem("Another layer has that name.");
    if (!this.doc.layers.has(id)) throw new Problem(`“${id}” is no longer in the scene.`);
    this.make([{ key: this.#keyOf(id), name: "id", from: id, to: name }], { onRefusal });
  }

  /** @type {(edit: Edit, manner?: Manner) => void} */
  make(edit, { onRefusal } = {}) {
    this.#record(edit);
    this.#onRefusal.set(edit, onRefusal);
    this.#post(edit);
  }

  /** @param {"undo" | "redo"} way */
  travel(way) {
    const step = this.steps[way].pop();
    if (!step) return;
    const edit = inverse(step);
    this.steps[way === "undo" ? "redo" : "undo"].push(edit);
    this.#post(edit);
  }

  /** Ends a run of typing, and sends it. */
  endRun() {
    this.#run = null;
    this.outbox.send();
  }

  /** Shows that a file is on its way until `task` ends. @type {<T>(task: Promise<T>) => Promise<T>} */
  expecting(task) {
    this.uploads++;
    this.#announce(this);
    return task.finally(() => {
      this.uploads--;
      this.#announce(this);
    });
  }

  /** Resolves when the engine has said where the layers lie, or has failed to. */
  measure = newestOnly(async () => {
    const asked = this.doc;
    if (asked.isMeasured) return;
    clearTimeout(this.#timers.measure);
    try {
      const patience = LAYOUT_PATIENCE_MS * 2 ** Math.min(this.#failedLayouts, 3);
      const layout = jsonOf(await look(this, "layout", { patience }));
      this.#failedLayouts = 0;
      if (this.doc !== asked) return;
      this.doc = { ...docOf(this.id, asked.scene, asked.view, layout.layers), isMeasured: true };
      this.#announce(this);
    } catch (error) {
      // Any other fault is explained by the edit's refusal, or by the picture.
      if (Problem.caught(error).isPassing)
        this.#timers.measure = setTimeout(this.measure, backoff(++this.#failedLayouts));
    }
  });

  /** An id that is not on show is that of a new layer. @param {string} id */
  #keyOf(id) {
    return this.#keys.get(id) ?? newKey();
  }

  /** @param {Edit} step */
  #record(step) {
    this.steps = { undo: [...this.steps.undo, step].slice(-MOST_UNDONE), redo: [] };
  }

  /** @type {(edit: Edit, moves?: Change[], run?: string) => void} */
  #post(edit, moves, run) {
    this.outbox.edits.push(edit);
    this.#run = run ? { name: run, edit } : null;
    this.#adopt(moves);
    clearTimeout(this.#timers.send);
    if (run) this.#timers.send = setTimeout(this.outbox.send, TYPING_MS);
    else this.outbox.send();
  }

  /** Shows what the outbox holds. @param {Change[]} [moves] */
  #adopt(moves = []) {
    const { ledger, base } = this.outbox;
    const [scene, ids] = [sceneOf(ledger, base), idsIn(ledger, base)];
    const renames = new Map([...this.#keys].map(([id, key]) => [id, ids.get(key) ?? asDeleted(id)]));
    for (const [key, reference] of this.#references) reference.id = ids.get(key) ?? asDeleted(reference.id);
    this.#keys = keysIn(ledger, base);
    if (!same(scene, this.doc.scene)) {
      const moved = new Map(moves.map(({ id, corners }) => [id, corners]));
      const known = [...this.doc.placed.values()].map((placed) => ({
        ...placed,
        id: renames.get(placed.id) ?? placed.id,
        corners: moved.get(placed.id) ?? placed.corners,
      }));
      this.doc = docOf(this.id, scene, this.doc.view, known);
      this.measure();
    }
    this.#announce(this, renames);
  }

  /** @type {(edit: Edit, problem: Problem) => void} */
  #refused(edit, problem) {
    this.steps.undo = this.steps.undo.filter((step) => step !== edit);
    this.#adopt();
    const onRefusal = this.#onRefusal.get(edit);
    if (onRefusal) onRefusal(problem);
    else notify({ subject: "An edit was refused.", text: problem.message, failed: true });
  }

  /** @param {import("./clashes.js").Meeting} meeting */
  #overtaken(meeting) {
    const { theirs, stored } = meeting;
    this.#adopt();
    reportClashes(this, meeting);
    // Undo stops short of overwriting what someone else has done, and of what they have deleted.
    const deleted = touched(theirs).difference(holdersIn(stored));
    deleted.delete(SCENE);
    const clashes = (/** @type {Edit} */ step) =>
      theirs.some((change) => sets(step, change)) || !touched(step).isDisjointFrom(deleted);
    for (const steps of Object.values(this.steps)) steps.splice(0, steps.findLastIndex(clashes) + 1);
    if (theirs.length) this.#run = null;
  }
}
