// Skia behind Node's own server, in a process for each core.
import cluster from "node:cluster";
import { createServer } from "node:http";
import { availableParallelism } from "node:os";
import { json } from "node:stream/consumers";
import { peers } from "./peers.js";

if (cluster.isPrimary) {
  let waiting = availableParallelism();
  for (let n = 0; n < availableParallelism(); n++) cluster.fork();
  cluster.on("listening", (_, { port }) => --waiting || console.log(`http://127.0.0.1:${port}`));
} else {
  let requests = 0;
  const answer = async (request, response) => response.end(await peers.Skia(await json(request), requests++ % 8));
  createServer(answer).listen(0, "127.0.0.1");
}
