// Small parts that several panels use.

import { html, nothing, render } from "./lit.js";

const ICONS = "/editor/vendor/lucide-static/icons.svg";

/** @param {string} id An element of index.html. */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Such as "1 row" or "1,200 rows". @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {IconName} name */
export const icon = (name) =>
  html`<svg class="icon" aria-hidden="true"><use href="${ICONS}#${name}"></use></svg>`;

/**
 * @param {IconName} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} act
 * @param {{disabled?: boolean, pressed?: boolean, kind?: string, hint?: string, tabindex?: number}} [options]
 */
export const iconButton = (name, label, act, { disabled, pressed, kind = "", hint, tabindex } = {}) => html`
  <button type="button" class="quiet ${kind}" title=${hint ? `${label} (${hint})` : label} aria-label=${label}
    aria-pressed=${pressed ?? nothing} tabindex=${tabindex ?? nothing} ?disabled=${disabled}
    @click=${act}>${icon(name)}</button>`;

/**
 * Shows a modal form. Resolves to its data, with the button pressed, or to null if it is cancelled.
 * @param {string} title
 * @param {unknown} content
 * @param {{action?: string, cancel?: string | null}} [buttons]
 * @returns {Promise<FormData | null>}
 */
export function ask(title, content, { action, cancel = "Cancel" } = {}) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = title;
  return new Promise((resolve) => {
    /** @param {SubmitEvent & {target: HTMLFormElement}} event */
    const submit = (event) => resolve(new FormData(event.target, event.submitter));
    const form = html`
      <form method="dialog" @submit=${submit}>
        <h2>${title}</h2>
        ${content}
        <footer>
          ${cancel ? html`<button type="button" @click=${() => dialog.close()}>${cancel}</button>` : nothing}
          ${action ? html`<button class="primary">${action}</button>` : nothing}
        </footer>
      </form>`;
    render(form, dialog);
    dialog.addEventListener("close", () => {
      resolve(null);
      dialog.remove();
    });
    dialog.showModal();
  });
}

/**
 * @param {{multiple?: boolean, webkitdirectory?: boolean}} [options]
 * @returns {Promise<File[]>}
 */
export function chooseFiles(options) {
  const input = Object.assign(document.createElement("input"), { type: "file", ...options });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}
