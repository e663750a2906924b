// Earlier revisions of the open scene, to look through and to bring back.

import { html, nothing, render } from "../lit.js";
import { notify } from "../notices.js";
import { replaceScene } from "../scene/reshaping.js";
import { requireStored } from "../scene/sessions.js";
import { requestJson, scenePath } from "../service/http.js";
import { awaited } from "../turns.js";
import { ask } from "../widgets.js";
import { sceneThumbnail } from "./thumbnail.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const PREVIEW_SIDE = 640;

/** @param {Session} session */
export async function showHistory(session) {
  await awaited(requireStored(session));
  const { id, scene } = session.doc;
  /** @type {{revisions: {revision: number, created: string, linked: boolean}[]}} */
  const { revisions } = await awaited(requestJson("GET", scenePath(id, "revisions")));
  const preview = Object.assign(document.createElement("div"), { className: "preview" });
  const show = (/** @type {number} */ revision) =>
    render(sceneThumbnail({ id, revision, width: scene.width, height: scene.height }, PREVIEW_SIDE), preview);
  show(revisions[0].revision);
  const rows = revisions.map(
    ({ revision, created, linked }, at) => html`
      <label>
        <input type="radio" name="revision" value=${revision} ?checked=${!at} ?autofocus=${!at}
          @change=${() => show(revision)}>
        <span>${at ? `Revision ${revision}` : "As it is now"}${linked ? ", in a link" : nothing}
          <small>${WHEN.format(new Date(created))}</small></span>
      </label>`,
  );
  const content = html`
    <div class="history">${preview}<div role="radiogroup" aria-label="Revisions">${rows}</div></div>`;
  const revision = (await ask("History", content, { action: "Restore", cancel: "Close" }))?.get("revision");
  if (!revision) return;
  /** @type {Stored} */
  const old = await awaited(requestJson("GET", scenePath(id), { query: { revision } }));
  // As an edit of its own, so that it too can be undone.
  replaceScene(session, { ...old.scene, layers: old.scene.layers ?? [] });
  notify({ text: `Revision ${revision} is restored.` });
}
