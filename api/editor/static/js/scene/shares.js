// Shares of the canvas, such as "5vw". The page measures and drags in pixels.

import { tidy } from "./geometry.js";
import { ownersIn } from "./tree.js";

/** @typedef {{width: number, height: number}} Canvas */

const SHARE = /^(-?[\d.]+)(vw|vh|vmin|vmax)$/;
const MEASURED = ["x", "y", "width", "height", "pin", "padding", "size", "letter_spacing"];

/** @type {(value: Json) => boolean} */
export const hasShare = (value) =>
  typeof value === "string"
    ? SHARE.test(value)
    : value instanceof Object && Object.values(value).some(hasShare);

/** @type {(scene: Scene) => [Fields, string][]} */
const fieldsWithShares = (scene) =>
  ownersIn(scene).flatMap((owner) =>
    MEASURED.filter((name) => hasShare(owner[name])).map(
      (name) => /** @type {[Fields, string]} */ ([owner, name]),
    ),
  );

/** @type {(value: Json, canvas: Canvas) => Json} */
export function inPixels(value, { width, height }) {
  /** @type {Record<string, number>} */
  const sides = { vw: width, vh: height, vmin: Math.min(width, height), vmax: Math.max(width, height) };
  return JSON.parse(JSON.stringify(value), (_, part) => {
    const [, number, unit] = (typeof part === "string" && part.match(SHARE)) || [];
    return unit ? (Number(number) * sides[unit]) / 100 : part;
  });
}

/** @type {(scene: Scene, canvas: Canvas) => Scene} */
export function withoutShares(scene, canvas) {
  if (!fieldsWithShares(scene).length) return scene;
  const copy = structuredClone(scene);
  for (const [owner, name] of fieldsWithShares(copy)) owner[name] = inPixels(owner[name], canvas);
  return copy;
}

/**
 * Gives an edited pose its shares back, in place. One that has changed keeps its unit, unless it was typed.
 * @type {(edited: Scene, doc: Doc, isTyped?: boolean) => void}
 */
export function restoreShares(edited, doc, isTyped) {
  /** @type {(value: Json, written: Json) => Json} */
  function restored(value, written) {
    if (value instanceof Object && written instanceof Object) {
      for (const key of Object.keys(value)) value[key] = restored(value[key], written[key]);
    } else if (typeof value === "number" && typeof written === "string" && hasShare(written)) {
      if (value === inPixels(written, doc)) return written;
      const unit = written.slice(written.indexOf("v"));
      if (!isTyped) return `${tidy(value / inPixels(`1${unit}`, doc), 4)}${unit}`;
    }
    return value;
  }
  const owners = new Map(ownersIn(edited).map((owner) => [owner.id, owner]));
  for (const [before, name] of fieldsWithShares(doc.scene)) {
    const owner = owners.get(before.id);
    if (owner && name in owner) owner[name] = restored(owner[name], before[name]);
  }
}
