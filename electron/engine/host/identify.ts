import { isSupervised, supervisedMarker } from "../agents/process/supervise.ts";
import type { Caller } from "../api/callers.ts";
import type { Hello } from "./handshake.ts";

/** A client is an agent's if it has this engine's marker, or descends from a process that does. */
export async function identifyCaller({ client, pid, markers }: Hello): Promise<Caller> {
  if (markers.includes(supervisedMarker) || (await isSupervised(pid))) return "agent";
  try {
    // The ancestry of a process that has exited cannot be read.
    process.kill(pid, 0);
    return client;
  } catch {
    return "agent";
  }
}
