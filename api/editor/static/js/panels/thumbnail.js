// Small pictures, drawn by the engine one at a time, and only when they scroll into view.

import { samplesUnder } from "../form/variables.js";
import { html, nothing } from "../lit.js";
import { flows, isPercentage } from "../scene/flow.js";
import { between, bounds, minus } from "../scene/geometry.js";
import { holderOf, unmatch, walk } from "../scene/tree.js";
import { request, requestJson, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { line } from "../tasks.js";

const SIDE = 72;
const PATIENCE_MS = 10_000;
const MOST_SCALE = 10_000;
/** What sets a layer among others, and is no part of its own look. */
const SURROUNDINGS = [
  ..."x y rotation scale corners depth state opacity visible blend clip printed_on shadow pin".split(" "),
  ..."grow shrink align_self min_width max_width min_height max_height when repeat".split(" "),
];

/** By what they show. Each takes plain data, so that a change is easy to see. */
const PICTURES = {
  /** @type {typeof request} */
  answer: (method, path, call) => request(method, path, { ...call, patience: PATIENCE_MS }),

  /** A scene's one layer, in a square at the canvas's top left. @param {Scene} scene */
  async layer(scene) {
    /** @type {Layout} */
    const { layers } = await requestJson("POST", "/v1/layout", { json: scene, patience: PATIENCE_MS });
    // A group may be far larger than what it holds.
    const shown = layers.filter(({ number }, at) => number !== null || (!at && scene.layers[0].background));
    const [least, most] = bounds((shown.length ? shown : layers).flatMap(({ corners }) => corners));
    const side = Math.min(scene.width, scene.height);
    const scale = Math.min(MOST_SCALE, side / Math.max(...minus(most, least)));
    const [x, y] = between(least, most, 0.5).map((middle) => side / 2 - scale * middle);
    const json = { ...scene, layers: [{ x, y, scale, layers: scene.layers }] };
    const query = { region: [0, 0, side, side], scale: SIDE / side };
    return request("POST", "/v1/composite", { query, json, patience: PATIENCE_MS });
  },
};

const oneAtATime = line();
const onlooker = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (target instanceof Thumbnail) target.setVisible(isIntersecting);
  }
});

class Thumbnail extends HTMLElement {
  #canvas = document.createElement("canvas");
  #context = this.#canvas.getContext("2d", { willReadFrequently: true });
  #wanted = "";
  #shown = "";
  #visible = false;

  /** One of `PICTURES` and its arguments, as JSON. @param {string} call */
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
      /** @type {[keyof typeof PICTURES, Json, Json, Json]} */
      const [kind, ...given] = JSON.parse(wanted);
      const { body } = await PICTURES[kind](...given);
      const bitmap = await createImageBitmap(new Blob([body]));
      this.#shown = wanted;
      Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
      this.#context?.drawImage(bitmap, 0, 0);
    }).catch((error) => {
      // One that cannot be drawn stays blank.
      if (Problem.caught(error).isPassing) setTimeout(() => this.#draw(), PATIENCE_MS);
    });
  }
}
customElements.define("engine-thumbnail", Thumbnail);

/** @param {unknown[]} call */
export const thumbnail = (...call) =>
  html`<engine-thumbnail .call=${JSON.stringify(call)}></engine-thumbnail>`;

/** @param {Omit<SceneSummary, "name">} scene */
export function sceneThumbnail({ id, revision, width, height }, side = SIDE) {
  const scale = Math.max(side / Math.max(width, height), 1 / Math.min(width, height));
  return thumbnail("answer", "GET", scenePath(id, "image"), { query: { scale, revision } });
}

/**
 * The layer alone and upright. The canvas keeps its size, which fills may take.
 * @type {(layer: Layer, placed: Placed, doc: Doc) => unknown}
 */
export function layerThumbnail(layer, placed, doc) {
  if (placed.isGuess) return nothing;
  const alone = structuredClone(layer);
  for (const name of SURROUNDINGS) {
    delete alone[name];
    delete alone.bind?.[name];
  }
  for (const member of walk([alone])) {
    for (const name of ["reflection", "knockout", "animate"]) delete member[name];
    unmatch(member);
    if ([member.shadow].flat().some((shadow) => shadow?.onto)) delete member.shadow;
  }
  const isSized =
    layer.fill ||
    layer.pin ||
    flows(layer, holderOf(doc, layer.id)) ||
    [layer.width, layer.height].some(isPercentage);
  // With another size, a text's raster would no longer stand for it.
  if (isSized && !layer.raster) Object.assign(alone, { width: placed.width, height: placed.height });
  const data = doc.scene.data && samplesUnder(doc, [...placed.groups, layer.id]);
  return thumbnail("layer", { width: doc.width, height: doc.height, data, layers: [alone] });
}
