import { times } from "../scene/geometry.js";
import { watch } from "../state.js";
import { element } from "../widgets.js";
import { layOver, originOf } from "./camera.js";

/** A `<canvas>` that shows a picture of part of the scene, and keeps it in place as the camera moves. */
export class Screen {
  /** @type {Framing | null} */
  #framing = null;
  #canvas;

  /** @param {string} id */
  constructor(id) {
    this.#canvas = /** @type {HTMLCanvasElement} */ (element(id));
    watch(["camera"], () => this.#place());
  }

  /**
   * @param {ImageBitmap} bitmap
   * @param {Framing} framing
   */
  show(bitmap, framing) {
    const [canvas, { width, height }] = [this.#canvas, bitmap];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    this.#framing = framing;
    this.#place();
  }

  clear() {
    this.#framing = null;
    this.#place();
  }

  #place() {
    const [canvas, framing] = [this.#canvas, this.#framing];
    canvas.hidden = !framing;
    if (framing) layOver(canvas, originOf(framing), times([canvas.width, canvas.height], 1 / framing.scale));
  }
}
