import { commit } from "../landing/commit.ts";
import { findPullRequest } from "../landing/github.ts";
import { land, setBase } from "../landing/land.ts";
import { writeMessage } from "../landing/message.ts";
import { makePlan } from "../landing/plan.ts";
import { previewLanding } from "../landing/preview.ts";
import { openPullRequest, push } from "../landing/publish.ts";
import { undoLanding } from "../landing/undo.ts";
import { resolve, update } from "../landing/update.ts";
import { requireFolder } from "../threads/workspace.ts";
import { api as root, onThread } from "./base.ts";

const api = root.landing;

export const landing = {
  preview: api.preview.handler(onThread(previewLanding)),
  setBase: api.setBase.handler(onThread((thread, { branch }) => setBase(thread, branch))),
  suggestMessage: api.suggestMessage.handler(
    onThread(async (thread, _input, signal) => {
      const { trees } = await makePlan(thread);
      return writeMessage(thread, trees.start, trees.work, signal);
    }),
  ),
  commit: api.commit.handler(onThread((thread, input, signal) => commit(thread, { ...input, signal }))),
  update: api.update.handler(onThread((thread, _input, signal) => update(thread, signal))),
  resolve: api.resolve.handler(onThread((thread, _input, signal) => resolve(thread, signal))),
  land: api.land.handler(onThread((thread, input, signal) => land(thread, { ...input, signal }))),
  undo: api.undo.handler(onThread((thread, _input, signal) => undoLanding(thread, signal))),
  push: api.push.handler(onThread((thread, input, signal) => push(thread, { ...input, signal }))),
  pullRequest: api.pullRequest.handler(
    onThread((thread, _input, signal) => {
      requireFolder(thread);
      return findPullRequest(thread, signal);
    }),
  ),
  openPullRequest: api.openPullRequest.handler(
    onThread((thread, input, signal) => openPullRequest(thread, { ...input, signal })),
  ),
};
