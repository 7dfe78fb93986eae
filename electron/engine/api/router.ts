import { agents } from "./agents.ts";
import { app } from "./app.ts";
import { checkpoints } from "./checkpoints.ts";
import { history } from "./history.ts";
import { landing } from "./landing.ts";
import { projects } from "./projects.ts";
import { races } from "./races.ts";
import { review } from "./review.ts";
import { threads } from "./threads.ts";
import { editor, terminals, usage } from "./tools.ts";

export const router = {
  app,
  agents,
  projects,
  threads,
  checkpoints,
  landing,
  terminals,
  editor,
  usage,
  races,
  review,
  history,
};
