import { cancelImport, importHistory } from "../history/import.ts";
import { listSources } from "../history/listing.ts";
import { find, search } from "../history/search.ts";
import { api as root, onThread } from "./base.ts";

const api = root.history;

export const history = {
  sources: api.sources.handler(({ context }) => listSources(context.engine)),
  import: api.import.handler(({ context, input }) => importHistory(context.engine, input.agent)),
  cancel: api.cancel.handler(({ context, input }) => cancelImport(context.engine, input.agent)),
  progress: api.progress.handler(({ context: { engine, flow }, signal }) =>
    engine.history.progress.watch(() => [...engine.history.runs.values()].map((run) => run.status), signal, flow),
  ),
  search: api.search.handler(({ context, input }) => search(context.engine, input)),
  find: api.find.handler(onThread((thread, { text }) => find(thread, text))),
};
