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
   * @param {number[]} [offset] Given for a part, which replaces that much of the last picture.
   */
  show(bitmap, framing, offset) {
    const [canvas, { width, height }, [x, y]] = [this.#canvas, bitmap, offset ?? [0, 0]];
    if (!offset && (canvas.width !== width || canvas.height !== height))
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context?.clearRect(x, y, width, height);
    context?.drawImage(bitmap, x, y);
    bitmap.close();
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
