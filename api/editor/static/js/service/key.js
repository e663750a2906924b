// The bearer key, kept until the tab closes.

import { html, nothing } from "../lit.js";
import { ask } from "../widgets.js";

const STORED_AS = "compositor-key";

/** @returns {Record<string, string>} */
export function authorization() {
  const key = sessionStorage.getItem(STORED_AS);
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** @type {Promise<void> | null} */
let signingIn = null;

/** Asks for a key, once for all the requests that are waiting for one. */
export function signIn() {
  signingIn ??= askForKey().finally(() => {
    signingIn = null;
  });
  return signingIn;
}

async function askForKey() {
  const refusal = html`<p class="problem" role="alert">That key was not accepted.</p>`;
  const content = html`
    <p>This service needs a key. It is kept in this tab until you close it.</p>
    <label>Key
      <input name="key" type="password" required pattern="\\s*[!-~]+\\s*" autocomplete="current-password">
    </label>
    ${sessionStorage.getItem(STORED_AS) ? refusal : nothing}`;
  let answer = null;
  while (!answer) answer = await ask("Sign in", content, { action: "Sign in", cancel: null });
  sessionStorage.setItem(STORED_AS, String(answer.get("key")).trim());
}
