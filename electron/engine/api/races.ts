import { describeEntrant, keepWinner } from "../across/races.ts";
import { runCheck } from "../threads/check.ts";
import { createThreads } from "../threads/create.ts";
import { api as root, onProject, onThread } from "./base.ts";

const api = root.races;

export const races = {
  create: api.create.handler(async ({ context, input: { entrants, prompt, ...place } }) => {
    const threads = await createThreads(context.engine, { ...place, inPlace: false }, prompt, entrants);
    return threads.map((thread) => thread.summary);
  }),
  entrant: api.entrant.handler(onThread(describeEntrant)),
  check: api.check.handler(onThread((thread) => runCheck(thread))),
  keep: api.keep.handler(onThread(keepWinner)),
  conflicts: api.conflicts.handler(onProject((engine, { id }, { rescan }) => engine.radar.sweep(id, rescan))),
};
