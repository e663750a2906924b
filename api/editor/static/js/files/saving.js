// Handing something over: as a file, or on the clipboard.

import { html } from "../lit.js";
import { notify } from "../notices.js";
import { ask } from "../widgets.js";

/** A browser reads the file some time after the click. */
const KEEP_MS = 60_000;

/**
 * Scenes may share a name, and their ids differ most at the end.
 *
 * @type {(scene: Session, file: BlobPart, suffix: string) => void}
 */
export function save({ id, name }, file, suffix) {
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  const download = `${name?.slice(0, 80) ?? "scene"}-${id.slice(-6)}.${suffix}`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/** @type {(text: string, what: string) => Promise<void>} */
export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    notify({ text: `Copied ${what}.` });
  } catch {
    // A page on plain HTTP has no clipboard, and some browsers refuse it once the click is past.
    const content = html`<textarea class="code" aria-label="To copy" readonly .value=${text}
      @focus=${(/** @type {{target: HTMLTextAreaElement}} */ { target }) => target.select()}></textarea>`;
    await ask(`Copy ${what}`, content, { cancel: "Close" });
  }
}
