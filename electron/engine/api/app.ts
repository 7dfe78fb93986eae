import { version } from "#shared/version.ts";
import { addImage, readImage } from "../attachments.ts";
import { gitVersion } from "../git/repository.ts";
import { writeSettings } from "../store/settings.ts";
import { listThreads } from "../threads/thread.ts";
import { api as root } from "./base.ts";

const api = root.app;

export const app = {
  info: api.info.handler(async ({ context: { engine } }) => ({
    pid: process.pid,
    version,
    home: engine.home.root,
    logFolder: engine.home.logs,
    git: await gitVersion(),
  })),
  overview: api.overview.handler(({ context: { engine, flow }, signal }) =>
    engine.overview.watch(
      () => [
        { type: "projects", projects: [...engine.projects.values()] },
        { type: "threads", threads: listThreads(engine).map((thread) => thread.summary), isComplete: true },
      ],
      signal,
      flow,
    ),
  ),
  settings: api.settings.handler(({ context }) => context.engine.settings),
  updateSettings: api.updateSettings.handler(({ context: { engine }, input }) => {
    const settings = { ...engine.settings, ...input };
    writeSettings(engine.db, settings);
    return (engine.settings = settings);
  }),
  addImage: api.addImage.handler(({ context, input }) => addImage(context.engine.home, input)),
  readImage: api.readImage.handler(({ context, input }) => readImage(context.engine.home, input.id)),
  quit: api.quit.handler(({ context }) => context.quit()),
};
