import { parentPort, workerData } from "node:worker_threads";
import { createBirpc } from "birpc";
import type { Job } from "./workers.ts";

// The program of both worker threads. Each loads only its own half, so that a first search starts quickly.

const job = workerData as Job;
const calls =
  job.role === "search"
    ? new (await import("../store/search.ts")).Search(job.home.database, job.home.searchIndex)
    : new (await import("./reader.ts")).Reader(job);

createBirpc(calls, {
  post: (message) => parentPort!.postMessage(message),
  on: (listener) => parentPort!.on("message", listener),
  bind: "functions",
});
