import { readFileAt } from "../git/review/files.ts";
import { pageOf, readHunks } from "../git/review/hunks.ts";
import { agentReviewOf, dismissAgentReview, startAgentReview } from "../review/agent-review.ts";
import { addComment, sendComments } from "../review/comments.ts";
import { finishReview, reviewDiff } from "../review/diff.ts";
import { fileHistory } from "../review/history.ts";
import { revertInFile } from "../review/revert.ts";
import { changeComments, deleteComments, readComments, readReview, readViewed, writeViewed } from "../store/review.ts";
import { api as root, onThread } from "./base.ts";

const api = root.review;

export const review = {
  diff: api.diff.handler(onThread((thread, scope) => reviewDiff(thread, scope))),
  hunks: api.hunks.handler(
    onThread(async ({ project }, { from, to, files, hideWhitespace, page }) => {
      const all = await readHunks(project.root, { from, to }, files, hideWhitespace ? ["--ignore-all-space"] : []);
      return all.map((hunks) => pageOf(hunks, page));
    }),
  ),
  file: api.file.handler(
    onThread(async ({ project }, { commit, path }) =>
      (await readFileAt(project.root, commit, path)).toString("base64"),
    ),
  ),
  history: api.history.handler(onThread((thread, { span, file }) => fileHistory(thread, span, file))),
  revert: api.revert.handler(onThread((thread, { span, file, edit }) => revertInFile(thread, span, file, edit))),

  state: api.state.handler(
    onThread((thread) => ({
      comments: readComments(thread.engine.db, thread.id),
      viewed: readViewed(thread.engine.db, thread.id),
      agentReview: agentReviewOf(thread),
      hasBeenReviewed: readReview(thread.engine.db, thread.id).reviewed !== undefined,
    })),
  ),
  setViewed: api.setViewed.handler(
    onThread(({ engine, id }, { version, viewed }) => writeViewed(engine.db, id, version, viewed)),
  ),
  finish: api.finish.handler(onThread((thread, { span }) => finishReview(thread, span))),

  addComment: api.addComment.handler(
    onThread((thread, { span, thread: _id, ...comment }) => addComment(thread, span, comment)),
  ),
  editComment: api.editComment.handler(
    onThread((thread, { id, text }) => changeComments(thread.engine.db, thread.id, [id], { text, suggested: false })),
  ),
  keepComments: api.keepComments.handler(
    onThread(({ engine, id }, { ids }) => changeComments(engine.db, id, ids, { suggested: false })),
  ),
  removeComments: api.removeComments.handler(onThread(({ engine, id }, { ids }) => deleteComments(engine.db, id, ids))),
  sendComments: api.sendComments.handler(onThread((thread, { ids }) => sendComments(thread, ids))),

  askAgent: api.askAgent.handler(onThread((thread, { span, agent }) => startAgentReview(thread, span, agent))),
  dismissAgent: api.dismissAgent.handler(onThread(dismissAgentReview)),
};
