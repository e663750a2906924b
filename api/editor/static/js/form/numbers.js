// Numbers as people type them.

import { Problem } from "../service/problem.js";

/**
 * Limits beyond this only keep the engine's arithmetic finite, and are mentioned only when they are passed.
 */
const ROOMY = 10_000;

/** @type {(branch: Json, value?: number) => string} */
function wanted({ type, minimum, exclusiveMinimum, maximum, exclusiveMaximum }, value = 0) {
  const matters = (/** @type {number} */ limit) => Math.abs(limit) <= Math.max(ROOMY, Math.abs(value));
  const kind = type === "integer" ? "a whole number" : "a number";
  if (matters(minimum) && matters(maximum)) return `Enter ${kind} from ${minimum} to ${maximum}.`;
  const limits = [
    matters(minimum) && `of ${minimum} or more`,
    matters(exclusiveMinimum) && `above ${exclusiveMinimum}`,
    matters(maximum) && `up to ${maximum}`,
    matters(exclusiveMaximum) && `below ${exclusiveMaximum}`,
  ];
  return `Enter ${kind} ${limits.filter(Boolean).join(" and ")}`.trim().concat(".");
}

/** @type {(branch: Json, value: number) => boolean} */
export const isAllowed = ({ type, minimum, exclusiveMinimum, maximum, exclusiveMaximum }, value) =>
  !(value < minimum || value <= exclusiveMinimum || value > maximum || value >= exclusiveMaximum) &&
  (type !== "integer" || Number.isInteger(value));

/**
 * A decimal comma, a true minus sign and a unit are understood.
 * A percentage or a share of the canvas stays one where the field takes it.
 * @type {(text: string, branch: Json, takesPercent?: boolean) => number | string}
 */
export function readNumber(text, branch, takesPercent) {
  const [, digits, unit] =
    text
      .trim()
      .replace("−", "-")
      .match(/^([-+]?(?:\d+[.,]?\d*|[.,]\d+))\s*(px|°|%|vw|vh|vmin|vmax)?$/) ?? [];
  if (!digits) throw new Problem(wanted(branch));
  const value = Number(digits.replace(",", "."));
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(digits))
    throw new Problem(`Write either ${digits.replace(",", "")} or ${value}.`);
  if (unit?.startsWith("v")) {
    if (!branch.takesShare) throw new Problem(wanted(branch));
    return `${value}${unit}`;
  }
  if (unit === "%" && takesPercent) return `${value}%`;
  if (unit === "%" && !(branch.maximum === 1)) throw new Problem(wanted(branch));
  const meant = unit === "%" ? value / 100 : value;
  if (!isAllowed(branch, meant)) throw new Problem(wanted(branch, meant));
  return meant;
}
