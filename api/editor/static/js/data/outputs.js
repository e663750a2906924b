// What a template gives: its sizes, and links.

import { formatField } from "../files/formats.js";
import { copy } from "../files/saving.js";
import { html } from "../lit.js";
import { requireStored } from "../scene/sessions.js";
import { sizeNamed } from "../scene/sizes.js";
import { requestJson, scenePath } from "../service/http.js";
import { ask } from "../widgets.js";
import { requireWholeRow } from "./tables.js";

/** @param {Session} session */
export const ownSizeOf = ({ doc: { scene } }) => `${scene.width}x${scene.height}`;

/** The canvas's own, unless a named one has its sides, and then the named ones. @param {Session} session */
export function sizesOf(session) {
  const [{ scene }, own] = [session.doc, ownSizeOf(session)];
  return [...(sizeNamed(scene, own) ? [] : [own]), ...Object.keys(scene.sizes ?? {})];
}

/** A link to the row and size on show. @param {Session} session */
export async function copyLink(session) {
  requireWholeRow(session);
  const content = html`
    <p>Anyone who has the link can fetch this picture, with no key.</p>
    <div class="pair">
      ${await formatField("stills")}
      <label>It shows <select name="follow">
        <option value="">The scene as it is now</option>
        <option value="yes">Later edits too</option>
      </select></label>
    </div>`;
  const answer = await ask("Copy a signed link", content, { action: "Copy" });
  if (!answer) return;
  await requireStored(session);
  const { overrides, data, size, time } = session.doc.view;
  const json = {
    overrides,
    data,
    size,
    time,
    format: answer.get("format"),
    follow: Boolean(answer.get("follow")),
  };
  const { path } = await requestJson("POST", scenePath(session.id, "links"), { json });
  await copy(location.origin + path, "the link");
}
