// Points, quads and 3 × 3 matrices.

/** @type {(a: Point, b: Point) => Point} */
export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];

/** @type {(a: Point, b: Point) => Point} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];

/** @type {(a: Point, factor: number) => Point} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor];

/** @type {(a: Point, b: Point) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1];

/** @type {(a: Point, b: Point) => number} */
export const cross = (a, b) => a[0] * b[1] - a[1] * b[0];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(...minus(a, b));

/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => plus(a, times(minus(b, a), share));

/** Degrees clockwise from the x axis. @param {Point} vector */
export const heading = ([x, y]) => (Math.atan2(y, x) * 180) / Math.PI;

/** @type {(vector: Point, degrees: number) => Point} */
export function rotated([x, y], degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** The point at these fractions of a quad. @type {(quad: Quad, fractions: Point) => Point} */
export const within = (quad, [u, v]) =>
  between(between(quad[0], quad[1], u), between(quad[3], quad[2], u), v);

/** The least and the greatest corner of the box around some points. @param {Point[]} points */
export function bounds(points) {
  /** @param {(a: number, b: number) => number} best */
  const corner = (best) => points.reduce((a, b) => [best(a[0], b[0]), best(a[1], b[1])]);
  return [corner(Math.min), corner(Math.max)];
}

/**
 * Whether the outline of a quad passes the same side of each point.
 * @type {(quad: Quad, point: (edge: number) => Point) => boolean}
 */
function keepsToOneSide(quad, point) {
  const sides = quad.map((from, edge) => cross(minus(quad[(edge + 1) % 4], from), minus(point(edge), from)));
  return sides.every((side) => side > 0) || sides.every((side) => side < 0);
}

/** @param {Quad} quad */
export const isConvex = (quad) => keepsToOneSide(quad, (edge) => quad[(edge + 2) % 4]);

/** @type {(quad: Quad, point: Point) => boolean} */
export const contains = (quad, point) => keepsToOneSide(quad, () => point);

/** @type {(matrix: Matrix, point: Point) => Point} */
export function project([a, b, c, d, e, f, g, h, i], [x, y]) {
  return times([a * x + b * y + c, d * x + e * y + f], 1 / (g * x + h * y + i));
}

/** The inverse of `project`, by the adjugate: the division cancels the determinant. @type {typeof project} */
export function unproject([a, b, c, d, e, f, g, h, i], point) {
  const top = [e * i - f * h, c * h - b * i, b * f - c * e];
  const middle = [f * g - d * i, a * i - c * g, c * d - a * f];
  const bottom = [d * h - e * g, b * g - a * h, a * e - b * d];
  return project([...top, ...middle, ...bottom], point);
}

/** The matrix that takes a box at the origin onto a quad. @type {(size: Point, quad: Quad) => Matrix} */
export function boxOnto([width, height], [p0, p1, p2, p3]) {
  const [across, down, warp] = [minus(p1, p2), minus(p3, p2), plus(minus(p0, p1), minus(p2, p3))];
  const [g, h] = times([cross(warp, down), cross(across, warp)], 1 / cross(across, down));
  const [[a, d], [b, e]] = [minus(times(p1, 1 + g), p0), minus(times(p3, 1 + h), p0)];
  return [a / width, b / height, p0[0], d / width, e / height, p0[1], g / width, h / height, 1];
}

/** Keeps stored numbers readable. @param {number} value */
export const tidy = (value, places = 2) => Number(value.toFixed(places));
