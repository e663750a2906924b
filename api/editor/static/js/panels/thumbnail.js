// Small pictures, drawn by the engine one at a time, and only when they scroll into view.

import { html, nothing } from "../lit.js";
import { isPercentage } from "../scene/flow.js";
import { unmatch, walk } from "../scene/tree.js";
import { request, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { line } from "../tasks.js";

const SIDE = 72;
const PATIENCE_MS = 10_000;
const MOST_SCALE = 10_000;
/** What sets a layer among others, and is no part of its own look. */
const SURROUNDINGS = [
  ..."x y rotation corners depth state opacity visible blend clip printed_on shadow animate pin".split(" "),
  ..."grow shrink align_self min_width max_width min_height max_height".split(" "),
];

const oneAtATime = line();
const onlooker = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (target instanceof Thumbnail) target.setVisible(isIntersecting);
  }
});

class Thumbnail extends HTMLElement {
  #canvas = document.createElement("canvas");
  #wanted = "";
  #shown = "";
  #visible = false;

  /** The arguments of `request`, as JSON so that a change is easy to see. @param {string} call */
  set call(call) {
    if (call === this.#wanted) return;
    this.#wanted = call;
    this.#draw();
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    this.#visible = visible;
    this.#draw();
  }

  connectedCallback() {
    this.append(this.#canvas);
    onlooker.observe(this);
  }

  disconnectedCallback() {
    this.#visible = false;
    onlooker.unobserve(this);
  }

  #draw() {
    if (!this.#visible) return;
    oneAtATime(async () => {
      if (!this.#visible || this.#shown === this.#wanted) return;
      const wanted = this.#wanted;
      const [method, path, call] = JSON.parse(wanted);
      const { body } = await request(method, path, { ...call, patience: PATIENCE_MS });
      const bitmap = await createImageBitmap(new Blob([body]));
      this.#shown = wanted;
      Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
      this.#canvas.getContext("2d", { willReadFrequently: true })?.drawImage(bitmap, 0, 0);
    }).catch((error) => {
      // One that cannot be drawn stays blank.
      if (Problem.caught(error).isPassing) setTimeout(() => this.#draw(), PATIENCE_MS);
    });
  }
}
customElements.define("engine-thumbnail", Thumbnail);

/** @param {unknown[]} call */
const thumbnail = (...call) => html`<engine-thumbnail .call=${JSON.stringify(call)}></engine-thumbnail>`;

/** @param {Omit<SceneSummary, "name">} scene */
export function sceneThumbnail({ id, revision, width, height }, side = SIDE) {
  const scale = Math.max(side / Math.max(width, height), 1 / Math.min(width, height));
  return thumbnail("GET", scenePath(id, "image"), { query: { scale, revision } });
}

/**
 * The layer alone and upright, in a square at the canvas's top left.
 * The canvas keeps its size, which fills may take.
 * @type {(layer: Layer, placed: Placed, doc: Doc) => unknown}
 */
export function layerThumbnail(layer, placed, { width, height, scene: { data } }) {
  if (placed.isGuess) return nothing;
  const alone = structuredClone(layer);
  for (const name of SURROUNDINGS) delete alone[name];
  for (const member of walk([alone])) {
    delete member.reflection;
    unmatch(member);
    if ([member.shadow].flat().some((shadow) => shadow?.onto)) delete member.shadow;
  }
  const side = Math.min(width, height);
  const scale = Math.min(MOST_SCALE, side / Math.max(placed.width, placed.height));
  const isSized = layer.fill || layer.pin || layer.layout || [layer.width, layer.height].some(isPercentage);
  const size = isSized ? { width: placed.width, height: placed.height } : {};
  const layers = [{ ...alone, ...size, anchor: "center", x: side / 2, y: side / 2, scale }];
  const query = { region: [0, 0, side, side], scale: SIDE / side };
  return thumbnail("POST", "/v1/composite", { query, json: { width, height, data, layers } });
}
