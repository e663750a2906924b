// The engine's id map: which layer a click at each pixel would pick.

const GOLDEN_TURN = 0.381966;

/** @typedef {{width: number, height: number, numbers: Uint32Array}} IdMap */

/**
 * Reads a version 1 `.npy` of uint32. A browser would cut the 16-bit PNG down to 8 bits.
 * @param {ArrayBuffer} file
 * @returns {IdMap}
 */
export function readIds(file) {
  const start = 10 + new DataView(file).getUint16(8, true);
  const header = new TextDecoder().decode(file.slice(10, start));
  const [, height, width] = (header.match(/\((\d+), (\d+)\)/) ?? []).map(Number);
  return { width, height, numbers: new Uint32Array(file, start) };
}

/**
 * Hues go by name, so that a layer keeps its colour when the order changes.
 * @param {IdMap} map
 * @param {Doc} doc
 */
export function falseColours({ width, height, numbers }, doc) {
  const palette = new Uint8ClampedArray(4 * (doc.placed.size + 1));
  const layers = [...doc.placed.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  for (const [rank, { number }] of layers.entries()) {
    const channel = (/** @type {number} */ third) =>
      150 + 95 * Math.cos(2 * Math.PI * (rank * GOLDEN_TURN - third / 3));
    if (number) palette.set([channel(0), channel(1), channel(2), 255], 4 * number);
  }
  const colours = new Uint32Array(palette.buffer);
  return new ImageData(new Uint8ClampedArray(numbers.map((number) => colours[number]).buffer), width, height);
}

/**
 * A soft line around the pixels whose number is wanted.
 * @param {IdMap} map
 * @param {Set<number | null>} wanted
 * @param {ArrayLike<number>} colour
 */
export function contour({ width, height, numbers }, wanted, colour) {
  const stride = width + 2;
  const inside = new Uint8Array(stride * (height + 2));
  for (let y = 0, last = -1, isWanted = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const number = numbers[y * width + x];
      if (number !== last) [last, isWanted] = [number, Number(wanted.has(number))];
      inside[(y + 1) * stride + x + 1] = isWanted;
    }
  }
  const line = new ImageData(width, height);
  const column = (/** @type {number} */ at) => inside[at] + inside[at + stride] + inside[at + 2 * stride];
  for (let y = 0; y < height; y++) {
    for (let x = 0, at = y * stride; x < width; x++, at++) {
      const around = column(at) + column(at + 1) + column(at + 2);
      if (around % 9 === 0) continue;
      line.data.set(colour, 4 * (y * width + x));
      // Faint on the inside, or it would swallow small letters.
      line.data[4 * (y * width + x) + 3] = inside[at + stride + 1] ? 25 * (9 - around) : 110 * around;
    }
  }
  return line;
}
