import type { FileDiffLoadedFiles, FileDiffMetadata } from "@pierre/diffs";
import { useCallback, useRef, useState } from "react";
import type { Comparison } from "#shared/changes.ts";
import type { HunkPage, ReviewFile } from "#shared/review.ts";
import { api } from "../api/client.ts";
import { toFileDiff } from "../code/diffs.tsx";

const minifiedLineLength = 500;
const maxExpandedBytes = 4 * 1024 * 1024;

export interface LoadedDiff extends Omit<HunkPage, "hunks"> {
  diff: FileDiffMetadata;
  minified: boolean;
  /** What it was read for. It stays in view until the file's next version has been read. */
  key: string;
}

interface FileDiffs {
  loaded: Map<string, LoadedDiff | Error>;
  isCurrent(file: ReviewFile): boolean;
  /** Those of one render are read together. Without `page`, a file that is up to date is not read again. */
  request(file: ReviewFile, page?: number): void;
}

function parse(file: ReviewFile, { hunks, ...paging }: HunkPage, key: string): LoadedDiff {
  const diff = toFileDiff(file.path, hunks);
  if (file.status === "added") diff.type = "new";
  if (file.status === "deleted") diff.type = "deleted";
  // The viewer takes the lines between hunks to be the same on both sides, which those of other pages are not.
  else if (diff.type === "change" && (paging.page > 0 || paging.hasMore)) diff.type = "rename-pure";
  const lines = diff.additionLines.length + diff.deletionLines.length;
  return { ...paging, diff, key, minified: hunks.length > Math.max(lines, 10) * minifiedLineLength };
}

export function useFileDiffs(thread: string, { from, to }: Comparison, hideWhitespace: boolean): FileDiffs {
  const [loaded, setLoaded] = useState<FileDiffs["loaded"]>(new Map());
  const requests = useRef({ asked: new Map<string, string>(), batch: [] as ReviewFile[] });
  const keyOf = useCallback((file: ReviewFile) => `${file.version} ${hideWhitespace}`, [hideWhitespace]);
  const request = useCallback(
    async (file: ReviewFile, page?: number) => {
      const { asked, batch } = requests.current;
      if (page === undefined && asked.get(file.path) === keyOf(file)) return;
      asked.set(file.path, keyOf(file));
      if (batch.push(file) > 1) return;
      await Promise.resolve();
      const files = batch.splice(0);
      const pages = await api.review.hunks({ thread, from, to, files, hideWhitespace, page }).catch((e: Error) => e);
      const results = files.flatMap((one, index) => {
        if (asked.get(one.path) !== keyOf(one)) return [];
        if (pages instanceof Error) asked.delete(one.path);
        return [[one.path, pages instanceof Error ? pages : parse(one, pages[index]!, keyOf(one))] as const];
      });
      setLoaded((old) => new Map([...old, ...results]));
    },
    [thread, from, to, hideWhitespace, keyOf],
  );
  function isCurrent(file: ReviewFile): boolean {
    const found = loaded.get(file.path);
    return !(found instanceof Error) && found?.key === keyOf(file);
  }
  return { loaded, isCurrent, request };
}

/** Both versions in full, for the lines around the hunks. */
export async function loadVersions(
  thread: string,
  { from, to }: Comparison,
  file: ReviewFile,
): Promise<FileDiffLoadedFiles> {
  if (Math.max(file.bytes?.old ?? 0, file.bytes?.new ?? 0) > maxExpandedBytes)
    throw new Error(`${file.path} is too large to show more of its lines here. Open it in an editor.`);
  async function read(commit: string, path: string): Promise<FileDiffLoadedFiles["newFile"]> {
    const bytes = Uint8Array.fromBase64(await api.review.file({ thread, commit, path }));
    return { name: path, contents: new TextDecoder().decode(bytes) };
  }
  const [oldFile, newFile] = await Promise.all([read(from, file.oldPath ?? file.path), read(to, file.path)]);
  return { oldFile, newFile };
}
