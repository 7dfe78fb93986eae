import { type FileDiffMetadata, i18n, processFile } from "@pierre/diffs";
import { FileDiff, WorkerPoolContext } from "@pierre/diffs/react";
import { getOrCreateWorkerPoolSingleton } from "@pierre/diffs/worker";
// oxlint-disable-next-line import/default -- Vite makes this export.
import DiffWorker from "@pierre/diffs/worker/worker.js?worker";
import { type ReactNode, useMemo } from "react";

const highlighterOptions = {
  theme: { light: "github-light-default", dark: "github-dark-default" },
  preferredHighlighter: "highlights",
} as const;

// In a later part of a very long diff, the lines left out are not all unmodified.
const unmodifiedLines = "{count, plural, one {# more line} other {# more lines}}";
i18n.set({ messages: { unmodifiedLines, unknownUnmodifiedLines: "Rest of the file" } });

/** One worker, started with the first diff and kept for the life of the page. */
export const workerPool = getOrCreateWorkerPoolSingleton({
  poolOptions: { workerFactory: () => new DiffWorker(), poolSize: 1, workerInitializationTimeout: 60_000 },
  highlighterOptions,
});

export const diffOptions = { ...highlighterOptions, diffStyle: "unified", overflow: "wrap" } as const;

/** `hunks` starts at the first `@@` line. The name is set apart from the patch, so that no name can break parsing. */
export function toFileDiff(name: string, hunks: string): FileDiffMetadata {
  return {
    ...processFile(`--- file\n+++ file\n${hunks}`, { isGitDiff: false })!,
    name,
    prevName: undefined,
    type: "change",
  };
}

const inlineOptions = { ...diffOptions, disableFileHeader: true, hunkSeparators: "simple" } as const;

export function InlineDiff({ path, hunks }: { path: string; hunks: string }): ReactNode {
  const fileDiff = useMemo(() => toFileDiff(path, hunks), [path, hunks]);
  return (
    <WorkerPoolContext value={workerPool}>
      <FileDiff fileDiff={fileDiff} options={inlineOptions} />
    </WorkerPoolContext>
  );
}
