import { readFile, writeFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { connect } from "./connect.js";

const url = process.env.COMPOSITOR_URL ?? "http://127.0.0.1:8000";
const api = connect(url, process.env.COMPOSITOR_API_KEY ?? "");

function ok<T>({ data, error }: { data?: T; error?: { detail: string } }): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

const photo = ok(await api.POST("/v1/assets", { body: await readFile("photo.jpg") }));
const layers = [{ image: photo.id }, { id: "title", text: "Title" }];
const scene = ok(await api.POST("/v1/scenes", { body: { layers } }));

const variant = { params: { path: { scene_id: scene.id } }, body: { overrides: { title: { text: "Hello" } } } };
console.log(url + ok(await api.POST("/v1/scenes/{scene_id}/links", variant)).path);

let job = ok(await api.POST("/v1/jobs", { body: { scene: scene.id, rows: [{ title: "One" }, { title: "Two" }] } }));
const params = { path: { job_id: job.id } };
while (!job.ended) {
  await setTimeout(200);
  job = ok(await api.GET("/v1/jobs/{job_id}", { params }));
}
const zip = await api.GET("/v1/jobs/{job_id}/zip", { params, parseAs: "arrayBuffer" });
await writeFile("cards.zip", Buffer.from(ok(zip)));
