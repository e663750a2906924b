// Asks the engine for the picture. One request is out at a time, and the next is always for the newest state.

import { channelsOf } from "../colours.js";
import { refresh } from "../scene/session.js";
import { request, scenePath } from "../service/http.js";
import { Problem } from "../service/problem.js";
import { state, update, watch } from "../state.js";
import { inTurn, line, newestOnly } from "../tasks.js";
import { element } from "../widgets.js";
import { framing, layOver } from "./camera.js";
import { falseColours, readIds } from "./ids.js";
import { Screen } from "./screen.js";

const screen = new Screen("picture");
const inOrder = line();
const catchUp = newestOnly(() => inTurn(refresh));

/**
 * JPEG is much the quickest to write and to read, but has no alpha. At rest the picture is exact.
 * @param {Doc} doc
 */
function encoding({ scene }) {
  if (state.output === "ids") return { format: "npy" };
  const isOpaque = channelsOf(scene.background ?? "transparent")[3] === 255;
  return state.preview && state.output === "color" && isOpaque ? { format: "jpeg", quality: 90 } : {};
}

const draw = newestOnly(async () => {
  const { doc, preview, output } = state;
  const framed = framing(preview ? Math.min(1, devicePixelRatio) : devicePixelRatio);
  if (!doc || !framed) return;
  const overrides = Object.fromEntries((preview?.changes ?? []).map(({ id, fields }) => [id, fields]));
  try {
    const query = { ...framed, output, ...encoding(doc) };
    const response = await request("POST", scenePath(doc.id, "image"), { query, json: { overrides } });
    if (!preview && Number(response.headers.get("Compositor-Revision")) > doc.revision) catchUp();
    const file = await response.arrayBuffer();
    // The engine draws the next frame while this one is decoded.
    inOrder(async () => {
      const bitmap = await createImageBitmap(
        output === "ids" ? falseColours(readIds(file), doc) : new Blob([file]),
      );
      if (state.doc?.id === doc.id) screen.show(bitmap, framed);
    });
    update({ pictureProblem: "" });
  } catch (error) {
    update({ pictureProblem: Problem.caught(error).message });
  }
});

export function mountPicture() {
  /** @type {string | undefined} */
  let sceneId;
  watch(["doc", "camera"], () => {
    const { doc } = state;
    if (doc?.id !== sceneId) screen.clear();
    sceneId = doc?.id;
    element("sheet").hidden = !doc;
    if (doc) layOver(element("sheet"), [0, 0], [doc.width, doc.height]);
  });
  watch(["doc", "camera", "preview", "output"], draw);
  addEventListener("focus", () => catchUp().catch(Problem.caught));
}
