// Turns "move, turn or stretch this box" into a layer's fields.
//
// The engine says where a box lies, so nothing here places a layer from its fields: each change is
// worked as a difference, in the space of the layer's group, about the point that the layer turns on.

import { flows, isPercentage, paddingOf, pinsOf } from "./flow.js";
import {
  bounds,
  cross,
  heading,
  isConvex,
  minus,
  plus,
  project,
  rotated,
  tidy,
  times,
  unproject,
  within,
} from "./geometry.js";
import { anchorPoint, inOwnTerms, positionInPixels } from "./pins.js";
import { holderOf, kindOf } from "./tree.js";

const DEFAULT_FONT_SIZE = 32;
/** On a shorter side than this, rounding to whole pixels would change the proportions. */
const SMALL = 32;
const UNPLACED = { pin: null, x: null, y: null, anchor: null, scale: null, rotation: null };

/** @param {Point} point */
export const position = ([x, y]) => ({ x: tidy(x), y: tidy(y) });

/** @type {(quad: Quad, inset?: Point) => Fields} */
const byCorners = (quad, inset = [0, 0]) => ({
  ...UNPLACED,
  corners: quad.map((point) => minus(point, inset).map((value) => tidy(value))),
});

/** Whether it takes its place or its size from its holder's box. @param {Layer} layer */
const needsRoom = ({ pin, fill, x, y, width, height }) =>
  pin || (fill && !(width && height)) || [x, y, width, height].some(isPercentage);

export class Box {
  /**
   * @param {Layer} layer
   * @param {Placed} placed
   * @param {Fields} [holder] Its scene or group.
   * @param {Point} [room] The size of that.
   * @param {Quad} [around] The corners of that, if it is a group.
   */
  constructor(layer, placed, holder = {}, room = [1, 1], around) {
    this.layer = layer;
    this.placed = placed;
    this.holder = holder;
    this.room = room;
    /** The top left of the holder's box, from which pins count. @type {Point} */
    this.corner = around ? bounds(around.map((corner) => this.local(corner)))[0] : [0, 0];
    this.flows = flows(layer, holder);
    /** Whether `x` and `y` alone say where it lies. */
    this.isFree = !(
      layer.pin ||
      [layer.x, layer.y].some(isPercentage) ||
      holder.layout ||
      holder.padding ||
      (holder.id && (holder.background || holder.pin))
    );
    /** `corners` count from inside the padding. @type {Point} */
    this.inset = [paddingOf(holder, 0)[0], paddingOf(holder, 1)[0]];
    /** @type {Quad} */
    this.quad =
      layer.corners?.map((/** @type {Point} */ corner) => plus(corner, this.inset)) ??
      placed.corners.map((corner) => this.local(corner));
    const pivot = within(this.quad, anchorPoint(layer.anchor));
    const [width, height] = this.#sides().map((side) => (layer.anchor ? 0 : Math.hypot(...side)));
    /** The `x` and `y` that would put a free layer here. @type {Point} */
    this.position = this.isFree ? [layer.x ?? 0, layer.y ?? 0] : minus(pivot, [width / 2, height / 2]);
    // A group's children need not start at its origin, so its box does not show where that is.
    for (const axis of layer.layers && !layer.anchor && !this.isFree && !holder.layout ? [0, 1] : []) {
      if (!pinsOf(layer, axis).length) this.position[axis] = this.inset[axis] + positionInPixels(this, axis);
    }
    this.pivot = layer.anchor ? this.position : pivot;
  }

  /** @type {(doc: Doc, id: string) => Box} */
  static of(doc, id) {
    const [layer, placed, holder] = [doc.layers.get(id), doc.placed.get(id), holderOf(doc, id)];
    const around = doc.placed.get(holder.id);
    const { width, height } = around ?? doc;
    return new Box(
      /** @type {Layer} */ (layer),
      /** @type {Placed} */ (placed),
      holder,
      [width, height],
      around?.corners,
    );
  }

  /** From the canvas to the space of the layer's group. @param {Point} point */
  local(point) {
    return unproject(this.placed.origin, point);
  }

  /** @param {Point} shift On the canvas. */
  moved(shift) {
    if (this.flows) return { id: this.layer.id, fields: {} };
    const from = within(this.placed.corners, [0.5, 0.5]);
    const by = minus(this.local(plus(from, shift)), this.local(from));
    return this.#change((point) => plus(point, by), position(plus(this.position, by)));
  }

  /** @param {number} degrees */
  turned(degrees) {
    const move = (/** @type {Point} */ point) => plus(this.pivot, rotated(minus(point, this.pivot), degrees));
    return this.#change(move, { rotation: this.#rotation(degrees, 1) });
  }

  /**
   * Stretches along the box's own sides. Its size changes where that is what a designer means; else its scale.
   * @param {Point} fixed The fractions of the box that stay where they are.
   * @param {Point} factors
   */
  stretched(fixed, factors) {
    const { sizing, exact } = this.#sizing(factors);
    const still = within(this.quad, fixed);
    /** @param {Point} point */
    const move = (point) => {
      const [across, down] = this.inSides(minus(point, still));
      const [width, height] = this.#sides();
      return plus(still, plus(times(width, across * exact[0]), times(height, down * exact[1])));
    };
    return this.#change(move, { ...sizing, ...this.#positionFor(move(this.pivot), exact) });
  }

  /**
   * Puts one corner at a point of the canvas, unless that would fold the box.
   * @param {number} corner
   * @param {Point} point
   * @returns {Change | null}
   */
  pulled(corner, point) {
    const quad = this.quad.with(corner, this.local(point));
    if (!isConvex(quad) || this.flows) return null;
    return {
      id: this.layer.id,
      fields: byCorners(quad, this.inset),
      corners: this.placed.corners.with(corner, point),
    };
  }

  /**
   * A group's placement for a box that has grown or shrunk around its children.
   * @param {Quad} corners The new box, on the canvas.
   * @param {Point[]} shifts How far each corner has moved in the children's space.
   * @returns {Change}
   */
  refitted(corners, shifts) {
    const { id, anchor, scale = 1 } = this.layer;
    const quad = corners.map((corner) => this.local(corner));
    if (this.layer.corners) return { id, fields: byCorners(quad, this.inset), corners };
    if (anchor)
      return {
        id,
        fields: position(within(quad, this.inSides(minus(this.position, this.quad[0])))),
        corners,
      };
    // With no anchor, (x, y) is the children's origin before the turn about the middle.
    const [[across, down = across], [dx, dy]] = [[scale].flat(), within(shifts, [0.5, 0.5])];
    const by = minus(minus(within(quad, [0.5, 0.5]), this.pivot), [dx * across, dy * down]);
    return { id, fields: position(plus(this.position, by)), corners };
  }

  /** The same placement, as `corners`. */
  asCorners() {
    return byCorners(this.quad, this.inset);
  }

  /** An upright box in the middle of its `corners`. */
  withoutCorners() {
    const half = times([this.placed.width, this.placed.height], 0.5);
    return { corners: null, ...position(minus(this.pivot, plus(half, this.inset))) };
  }

  /**
   * The fields that keep the box where it is on the canvas when it joins a group with another origin.
   * @param {Matrix} origin
   * @param {number | null} turn About how many degrees that adds, since keyframes tell 270 from -90 and no matrix
   *   does. Null if it changes the shape.
   */
  rehomed(origin, turn) {
    const move = (/** @type {Point} */ point) => unproject(origin, project(this.placed.origin, point));
    const [before, after] = [this.quad, this.quad.map(move)];
    if (this.layer.corners || turn === null) return byCorners(after);
    const [was, is] = [minus(before[2], before[0]), minus(after[2], after[0])];
    const [factor, degrees] = [Math.hypot(...is) / Math.hypot(...was), heading(is) - heading(was)];
    const placement = this.#positionFor(move(this.pivot), [factor, factor]);
    const rotation = this.#rotation(degrees + 360 * Math.round((turn - degrees) / 360), 3);
    return { ...placement, rotation, scale: this.#scale([factor, factor]) };
  }

  /** A vector of the group's space in widths and heights of the box. @type {(vector: Point) => Point} */
  inSides(vector) {
    const [width, height] = this.#sides();
    return times([cross(vector, height), cross(width, vector)], 1 / cross(width, height));
  }

  #sides() {
    const at = (/** @type {Point} */ fractions) => within(this.quad, fractions);
    return [minus(at([1, 0.5]), at([0, 0.5])), minus(at([0.5, 1]), at([0.5, 0]))];
  }

  /** @type {(move: (point: Point) => Point, fields: Fields) => Change} */
  #change(move, fields) {
    const quad = this.quad.map(move);
    const corners = quad.map((point) => project(this.placed.origin, point));
    return {
      id: this.layer.id,
      fields: this.layer.corners ? byCorners(quad, this.inset) : inOwnTerms(this, fields),
      corners,
    };
  }

  /**
   * With no anchor, (x, y) lies an unturned half box from the pivot.
   * @type {(pivot: Point, factors: Point) => Fields}
   */
  #positionFor(pivot, factors) {
    const [across, down] = minus(this.pivot, this.position);
    return position(minus(pivot, [across * factors[0], down * factors[1]]));
  }

  /** @type {(more: number, places: number) => number | null} */
  #rotation(more, places) {
    return tidy((this.layer.rotation ?? 0) + more, places) || null;
  }

  /** @param {Point} factors */
  #scale(factors) {
    const old = [this.layer.scale ?? 1].flat();
    const [x, y] = factors.map((factor, axis) => tidy((old[axis] ?? old[0]) * factor, 4));
    return x !== y ? [x, y] : x === 1 ? null : x;
  }

  /**
   * The fields that stretch the box, and the factors that they give once rounded.
   * @type {(factors: Point) => {sizing: Fields, exact: Point}}
   */
  #sizing(factors) {
    const { layer, placed } = this;
    const kind = kindOf(layer);
    const isFrame =
      layer.layout ||
      layer.background ||
      pinsOf(layer, 0).length + pinsOf(layer, 1).length > 2 ||
      ((layer.width || layer.height) && (layer.radius || layer.layers?.some(needsRoom)));
    const isKeyed = Object.keys(layer.animate ?? {}).some((path) => path.startsWith("scale"));
    if (
      isKeyed ||
      layer.corners ||
      layer.raster ||
      (kind === "layers" && !isFrame) ||
      Array.isArray(layer.shape)
    ) {
      return { sizing: { scale: this.#scale(factors) }, exact: factors };
    }
    if (kind === "text" && factors[0] === factors[1]) {
      const given = {
        ...(layer.width && { width: placed.width }),
        ...(layer.height && { height: placed.height }),
      };
      const old = { ...layer, ...given, size: layer.size ?? DEFAULT_FONT_SIZE };
      const lengths = Object.entries(old).filter(([name]) =>
        /^(size|width|height|letter_spacing)$/.test(name),
      );
      /** @type {Fields} */
      const sizing = Object.fromEntries(
        lengths.map(([name, value]) => [name, tidy(Number(value) * factors[0])]),
      );
      if (Array.isArray(layer.text))
        sizing.text = layer.text.map((span) =>
          span.size ? { ...span, size: tidy(span.size * factors[0]) } : span,
        );
      return { sizing, exact: factors };
    }
    const old = [placed.width, placed.height];
    const [width, height] = old.map((side, axis) =>
      factors[axis] === 1
        ? side
        : Math.max(1, tidy(side * factors[axis], side * factors[axis] < SMALL ? 2 : 0)),
    );
    // Text, a row or a column that is only made wider keeps finding its own height.
    const sizing = (kind === "text" || layer.layout) && factors[1] === 1 ? { width } : { width, height };
    return { sizing, exact: [width / old[0], height / old[1]] };
  }
}
