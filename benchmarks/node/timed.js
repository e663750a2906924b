// Reads a job from each line, and answers with the seconds that it took and the bytes of its file.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { peers } from "./peers.js";

const draw = peers[process.argv[2]];
for await (const line of createInterface({ input: process.stdin })) {
  const job = JSON.parse(line);
  const start = performance.now();
  const data = await draw(job);
  const seconds = (performance.now() - start) / 1000;
  if (job.save) writeFileSync(job.save, data);
  console.log(JSON.stringify([seconds, job.format === "raw" ? 0 : data.length]));
}
