import "../agents/process/search-path.ts";
import { messageOf } from "#shared/errors.ts";
import { findHome } from "../home.ts";
import { isWorking } from "../lifecycle.ts";
import { own } from "./owner.ts";

// The program that the command starts when no engine runs. It tells its parent how the start went.

export interface StartReport {
  error?: string;
}

const idleExitMs = 30_000;
const checkMs = 2000;

function tell(report: StartReport): Promise<unknown> {
  return new Promise((resolve) => process.send?.(report, resolve) ?? resolve(null));
}

process.title = "skein-engine";
// Set by the installed command. Git and its hooks inherit our own environment.
delete process.env.ELECTRON_RUN_AS_NODE;
try {
  const owner = await own(findHome(), "background");
  await tell({});
  if (owner) {
    let lastWorkedAt = Date.now();
    setInterval(() => {
      const timeoutMs = owner.isStale() ? checkMs : idleExitMs;
      if (isWorking(owner.engine)) lastWorkedAt = Date.now();
      else if (Date.now() - Math.max(lastWorkedAt, owner.lastServedAt()) > timeoutMs) void owner.stop();
    }, checkMs);
    await owner.stopped;
  }
} catch (error) {
  await tell({ error: messageOf(error) });
}
// Lets the last messages reach the clients.
setTimeout(() => process.exit(), 20);
