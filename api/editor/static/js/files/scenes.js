// Layered files, and a scene's JSON with the files that it names, open as new scenes.

import { html } from "../lit.js";
import { create } from "../navigation.js";
import { Problem } from "../service/problem.js";
import { ask } from "../widgets.js";
import { isInFolder, stemOf } from "./given.js";
import { match } from "./matching.js";
import { readable, sending } from "./upload.js";

/** @typedef {import("./given.js").Given} Given */

const LAYERED = /\.(psd|psb|ora|zip)$/i;
const DOCUMENT = /\.json$/i;

/** A folder's other JSON and layered files may be there for any reason. @param {Given} given */
export async function isScene(given) {
  if (!isInFolder(given)) return LAYERED.test(given.path) || DOCUMENT.test(given.path);
  return DOCUMENT.test(given.path) && Array.isArray((await parsed(given.file))?.layers);
}

/** The service says what is wrong with one that is not JSON. @param {File} file */
const parsed = (file) => new Response(file).json().catch(() => null);

/** @type {(value: Json) => string[]} */
const stringsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/**
 * @param {File} file
 * @param {Given[]} others Given with it.
 * @returns {Promise<{session: Session, used: Given[]} | null>}
 */
export async function importScene(file, others) {
  await readable(file);
  if (!DOCUMENT.test(file.name)) {
    const session = await importLayered(file);
    return session && { session, used: [] };
  }
  const form = new FormData();
  const used = [];
  form.append("scene", file);
  for (const [name, given] of match(stringsIn(await parsed(file)), others)) {
    if (!given) continue;
    form.append("file", await readable(given.file), name);
    used.push(given);
  }
  try {
    return { session: await send(file, form), used };
  } catch (error) {
    const lacking = Problem.caught(error).document.cause?.match(/^(.+) is not an asset id/)?.[1];
    if (!lacking) throw error;
    throw new Problem(`It needs ${lacking}. Drop it together with its files, or drop their folder.`);
  }
}

/** @type {(file: File, body: File | FormData, query?: Fields) => Promise<Session>} */
const send = (file, body, query) =>
  sending(file.name, (onProgress) =>
    create({ file: body, onProgress, query: { name: stemOf(file), ...query } }),
  );

/** @param {File} file */
async function importLayered(file) {
  try {
    return await send(file, file);
  } catch (error) {
    /** @type {{layer?: string, feature: string}[] | undefined} */
    const unsupported = Problem.caught(error).document.unsupported;
    if (!unsupported) throw error;
    const content = html`
      <p><strong>${file.name}</strong> uses things that Compositor cannot draw exactly.</p>
      <ul class="unsupported">
        ${unsupported.map(({ layer, feature }) => html`<li><strong>${layer}</strong> ${feature}</li>`)}
      </ul>`;
    const answer = await ask("Open an approximation?", content, { action: "Open anyway" });
    return answer && send(file, file, { approximate: true });
  }
}
