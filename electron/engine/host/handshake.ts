import { statSync } from "node:fs";

// The engine's first line on a connection is its greeting, and the client's is its hello. Both only ever gain keys.
// An engine of the first release greets with an empty line and expects no hello.

/** Raised whenever a client could misread an engine of the previous number, or the other way round. */
export const protocolVersion = 2;

export interface Greeting {
  protocol: number;
  version: string;
  pid: number;
  /** Its program's files have been replaced since it started. */
  isStale: boolean;
  /** It runs in the background with no work and no other client, so it can be stopped unasked. */
  canRestart: boolean;
}

export interface Hello {
  protocol: number;
  client: "window" | "command";
  pid: number;
  /** The variables that mark a process as started by an engine. */
  markers: string[];
}

export const helloPrefix = "#hello ";

/** Changes when the running program is rebuilt, updated or removed. */
export function computeProgramFingerprint(): string {
  const stats = statSync(import.meta.filename, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.mtimeMs} ${stats?.size}`;
}
