import type { OverviewEvent } from "#shared/events.ts";
import type { Settings } from "#shared/settings.ts";
import type { Radar } from "./across/radar.ts";
import type { Roster } from "./agents/roster.ts";
import type { Feed } from "./feed.ts";
import type { Checkpoints } from "./git/checkpoints.ts";
import type { HistoryState } from "./history/state.ts";
import type { Home } from "./home.ts";
import type { Log } from "./log.ts";
import type { Secrets } from "./secrets.ts";
import type { Database } from "./store/database.ts";
import type { ProjectRecord } from "./store/projects.ts";
import type { Thread } from "./threads/thread.ts";

/** All that one running engine holds. Its parts are plain functions that take this. */
export interface Engine {
  home: Home;
  db: Database;
  /** The user's environment, for whatever runs on their behalf. */
  env: Record<string, string>;
  settings: Settings;
  secrets: Secrets;
  agents: Roster;
  projects: Map<string, ProjectRecord>;
  threads: Map<string, Thread>;
  /** By agent that bills extra usage at present: the ids of the threads in which the user has consented to that. */
  paidUsageConsents: Map<string, Set<string>>;
  /** By the root of the folder, since threads that work in place share one. */
  checkpoints: Map<string, Checkpoints>;
  history: HistoryState;
  radar: Radar;
  overview: Feed<OverviewEvent>;
  /** Set once it has begun to stop. No turn starts after that. */
  stopping: boolean;
  /** Aborted when the engine begins to stop. Git, hooks, scripts and background work follow its signal. */
  shutdown: AbortController;
  protocolLog: Log;
  /** Records a failure of work that nobody waits for. */
  report(error: unknown): void;
}
