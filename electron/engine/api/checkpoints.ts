import { patch } from "../git/diff.ts";
import { compare } from "../threads/compare.ts";
import { recoverLosses } from "../threads/recover-losses.ts";
import { previewRestore, restore } from "../threads/restore.ts";
import { revert } from "../threads/revert.ts";
import { undo } from "../threads/undo.ts";
import { api as root, onThread } from "./base.ts";

const api = root.checkpoints;

export const checkpoints = {
  compare: api.compare.handler(onThread((thread, { turn }) => compare(thread, turn))),
  exportPatch: api.exportPatch.handler(
    onThread(async ({ project }, { from, to }) =>
      (await patch(project.root, from, to, { binary: true })).toString("base64"),
    ),
  ),
  previewRestore: api.previewRestore.handler(
    onThread((thread, { turn, scope }) => previewRestore(thread, turn, scope)),
  ),
  restore: api.restore.handler(onThread((thread, { turn, scope }) => restore(thread, turn, scope))),
  revert: api.revert.handler(onThread((thread, { turn }) => revert(thread, turn))),
  recover: api.recover.handler(onThread((thread, { turn }) => recoverLosses(thread, turn))),
  undo: api.undo.handler(onThread((thread, { id }) => undo(thread, id))),
};
