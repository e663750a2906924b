// A layer's `text`, which is a string or a list of strings and styled spans.

import { same } from "./edits.js";
import { assign } from "./tree.js";

/** @typedef {Fields & {text: string}} Span */

/** @type {(text: Json) => Span[]} */
export const spansOf = (text) =>
  [text].flat().map((span) => (typeof span === "string" ? { text: span } : span));

/** @param {Json} text */
export const plainOf = (text) =>
  spansOf(text)
    .map((span) => span.text)
    .join("");

/** The part between two offsets. @type {(text: Json, start: number, end?: number) => Span[]} */
export function sliced(text, start, end = Infinity) {
  let at = 0;
  return spansOf(text)
    .map((span) => {
      const [from, to] = [start - at, end - at].map((offset) => Math.max(0, offset));
      at += span.text.length;
      return { ...span, text: span.text.slice(from, to) };
    })
    .filter((span) => span.text);
}

/** The shortest way to write some spans. @type {(spans: Span[]) => Json} */
function joined(spans) {
  /** @type {Span[]} */
  const merged = [];
  for (const span of spans.filter(({ text }) => text)) {
    const last = merged.at(-1);
    if (last && same({ ...last, text: "" }, { ...span, text: "" })) last.text += span.text;
    else merged.push({ ...span });
  }
  const parts = merged.map((span) => (Object.keys(span).length === 1 ? span.text : span));
  return parts.every((part) => typeof part === "string") ? parts.join("") : parts;
}

/**
 * The same styles on other words. What is new takes the style of what it replaces, or else of what it follows.
 * @param {Json} text
 * @param {string} words
 * @param {number} [caret] Where an insertion or a deletion ends, which repeated letters would leave in doubt.
 * @returns {Json}
 */
export function reworded(text, words, caret = 0) {
  const old = plainOf(text);
  const most = Math.min(old.length, words.length);
  let [head, tail] = [0, 0];
  while (tail < Math.min(most, words.length - caret) && old.at(-1 - tail) === words.at(-1 - tail)) tail++;
  while (head < most - tail && old[head] === words[head]) head++;
  if (caret && head + tail < most) return reworded(text, words);
  // Two emoji may share half of their code units.
  if (!words.slice(0, head).isWellFormed()) head--;
  if (!words.slice(words.length - tail).isWellFormed()) tail--;
  const [before, after] = [sliced(text, 0, head), sliced(text, old.length - tail)];
  const style = sliced(text, head, old.length - tail)[0] ?? before.at(-1) ?? after[0];
  return joined([...before, { ...style, text: words.slice(head, words.length - tail) }, ...after]);
}

/** Takes a field from the spans if all have it, since the layer's own would show nowhere. @type {(text: Json, name: string) => Json} */
export const yielding = (text, name) =>
  sliced(text, 0).every((span) => name in span) ? restyled(text, [0, Infinity], { [name]: null }) : text;

/**
 * Sets fields on a part of the text; null removes one.
 *
 * @type {(text: Json, range: Point, fields: Fields) => Json}
 */
export function restyled(text, [start, end], fields) {
  const part = sliced(text, start, end);
  for (const span of part) assign(span, fields);
  return joined([...sliced(text, 0, start), ...part, ...sliced(text, end)]);
}
