// It must compile against the generated types, so each line under @ts-expect-error must be refused. Then it is run.
import type { components } from "./compositor.js";
import { connect } from "./connect.js";

type Schemas = components["schemas"];

// @ts-expect-error
export const misspelt: Schemas["Variant"] = { overrides: { box: { colour: "red" } } };

export async function run(baseUrl: string, key: string) {
  const api = connect(baseUrl, key);
  const layers: Schemas["Layer"][] = [
    { text: "hi" },
    { id: "box", fill: "red", width: "50%", x: "12.5%" as Schemas["Percentage"], outline: { width: 2 } },
  ];
  const created = await api.POST("/v1/scenes", { body: { width: 80, height: 40, layers } });
  if (!created.data) throw new Error(created.error.detail);
  const path = { scene_id: created.data.id, layer_id: "box" };
  const layer = "/v1/scenes/{scene_id}/layers/{layer_id}";

  await api.PATCH(layer, { params: { path }, body: { x: null, outline: { color: "blue" } } });
  const pick = await api.GET("/v1/scenes/{scene_id}/pick", { params: { path, query: { x: 2, y: 30 } } });
  const link = await api.POST("/v1/scenes/{scene_id}/links", {
    params: { path },
    body: { overrides: { box: { opacity: 0.5 } }, size: "40x40" },
  });

  const refusals = await Promise.all([
    // @ts-expect-error
    api.POST("/v1/scenes", { body: { width: "wide" } }),
    // @ts-expect-error
    api.POST("/v1/composite", { body: { layers: [{ fill: "red", width: "wide" }] } }),
    // @ts-expect-error
    api.POST("/v1/scenes/{scene_id}/layers", { params: { path }, body: { text: "hi", width: "wide" } }),
    // @ts-expect-error
    api.PATCH(layer, { params: { path }, body: { width: "wide" } }),
    // @ts-expect-error
    api.PATCH(layer, { params: { path }, body: { outline: { position: "around" } } }),
    // @ts-expect-error
    api.POST("/v1/scenes/{scene_id}/image", { params: { path }, body: { overrides: { box: { opacity: "half" } } } }),
    api.POST("/v1/scenes/{scene_id}/variants", {
      params: { path },
      // @ts-expect-error
      body: { variants: [{ overrides: { box: { blend: "mix" } } }] },
    }),
  ]);
  return [pick.data?.hit?.layer, link.data?.revision, ...new Set(refusals.map((each) => each.error?.status))];
}
