// The formats that this service can write.

import { html } from "../lit.js";
import { requestJson } from "../service/http.js";
import { awaited } from "../turns.js";

/** @type {Record<string, string>} */
const SPELLINGS = { webp: "WebP", webm: "WebM", exr: "OpenEXR" };
/** It is for programs. */
const NOT_OFFERED = "npy";
const FIRST = { stills: "png", animations: "gif" };

/** @type {Record<"stills" | "animations", string[]> | undefined} */
let formats;

/** A form's field `format`. @param {"stills" | "animations"} kind */
export async function formatField(kind) {
  formats ??= await awaited(requestJson("GET", "/v1/formats"));
  const offered = formats?.[kind].filter((name) => name !== NOT_OFFERED) ?? [];
  return html`
    <label>Format <select name="format">
      ${offered.map(
        (name) => html`<option value=${name} ?selected=${name === FIRST[kind]}>
          ${SPELLINGS[name] ?? name.toUpperCase()}</option>`,
      )}
    </select></label>`;
}
