/** Who makes a call. `agent` is any program that Skein started for a thread: an agent's command, a script or a hook. */
export type Caller = "window" | "command" | "agent";

/** All that an agent may call. None of these changes anything, so a new procedure is closed to agents until it is listed. */
const readProcedures = new Set([
  "app.info",
  "app.overview",
  "app.settings",
  "agents.list",
  "projects.inspect",
  "projects.find",
  "projects.branches",
  "threads.list",
  "threads.get",
  "threads.watch",
  "threads.turns",
  "threads.previewDelete",
  "checkpoints.compare",
  "checkpoints.exportPatch",
  "checkpoints.previewRestore",
  "landing.preview",
  "races.conflicts",
  "history.search",
]);

export const isOpenToAgents = (path: readonly string[]): boolean => readProcedures.has(path.join("."));

export const agentRefusal =
  "Refused: a command that an agent, a script or a hook runs can only read from Skein. Ask the user to do this.";
