const probe = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/**
 * Red, green, blue and alpha of a CSS colour, each up to 255. All are zero if it is no colour.
 * @param {string} css
 */
export function channelsOf(css) {
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = "transparent";
  probe.fillStyle = css;
  probe.fillRect(0, 0, 1, 1);
  return probe.getImageData(0, 0, 1, 1).data;
}

/** As `#rrggbbaa`. @param {string} css */
export const asHex = (css) =>
  `#${[...channelsOf(css)].map((level) => level.toString(16).padStart(2, "0")).join("")}`;
