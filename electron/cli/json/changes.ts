import type { FileChange, RestorePreview, RestoreRecord, Uncovered } from "#shared/changes.ts";
import type { ExcludedPathJson, FileChangeJson, RestorePreviewJson, RestoreRecordJson } from "#shared/json/changes.ts";

export function toFileChangeJson(file: FileChange): FileChangeJson {
  const { path, status, oldPath, additions, deletions, binary, modes } = file;
  return { path, status, oldPath, additions, deletions, binary, modes: modes && { from: modes.from, to: modes.to } };
}

export function toExcludedPathJson({ path, reason }: Uncovered): ExcludedPathJson {
  return { path, reason };
}

export function toRestorePreviewJson(preview: RestorePreview): RestorePreviewJson {
  return {
    files: preview.files.map((file) => ({
      ...toFileChangeJson(file),
      changedByUser: file.changedByUser,
      fromBase: file.fromBase,
    })),
    leftAlone: preview.leftAlone.map(toExcludedPathJson),
    keptForOthers: preview.keptForOthers,
    turnsSetAside: preview.turnsSetAside,
    rebuildsMemory: preview.rebuildsMemory,
  };
}

export function toRestoreRecordJson(record: RestoreRecord): RestoreRecordJson {
  const { id, kind, label, at, undone, fileCount, rebuildsMemory } = record;
  return { id, kind, label, at, undone, fileCount, rebuildsMemory };
}
