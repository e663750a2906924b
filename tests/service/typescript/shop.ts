// node shop.js WEBHOOK URL…: uploads a folder's photos, submits its rows, and waits through restarts for the job's end.
import { readdir, readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import type { components } from "./compositor.js";
import { connect } from "./connect.js";

const [webhook, ...urls] = process.argv.slice(2);
const replicas = urls.map((url) => connect(url, ""));
const [api] = replicas;

const files: components["schemas"]["JobRequest"]["files"] = {};
for (const name of (await readdir(".")).filter((each) => each.endsWith(".png"))) {
  const { data, error } = await api.POST("/v1/assets", { body: await readFile(name) });
  files[name] = data?.id ?? { cause: error?.cause ?? "" };
}
const text = (await readFile("scene.json", "utf8")).replace("photo-0.png", String(files["photo-0.png"]));
const scene = await api.POST("/v1/scenes", { body: JSON.parse(text) });
if (!scene.data) throw new Error(scene.error.detail);
const rows = JSON.parse(await readFile("rows.json", "utf8"));
const job = await api.POST("/v1/jobs", { body: { scene: scene.data.id, rows, files, webhook } });
if (!job.data) throw new Error(job.error.detail);

const params = { path: { job_id: job.data.id }, query: { limit: 0 } };
for (let ended = null; !ended; await setTimeout(200)) {
  const asked = replicas.map((each) => each.GET("/v1/jobs/{job_id}", { params }));
  ended = (await Promise.any(asked).catch(() => null))?.data?.ended;
}
console.log(job.data.id);
