import type { CodeViewDiffItem, CodeViewLineSelection, FileDiffMetadata } from "@pierre/diffs";
import { CodeView, type CodeViewHandle, type CodeViewReactOptions, WorkerPoolContext } from "@pierre/diffs/react";
import { type ReactNode, type Ref, useEffect, useImperativeHandle, useMemo, useRef, useState } from "react";
import type { Comparison } from "#shared/changes.ts";
import { type Comment, foldReason, type ReviewFile } from "#shared/review.ts";
import { diffOptions, toFileDiff, workerPool } from "../code/diffs.tsx";
import { showError } from "../ui/toasts.ts";
import { type LoadedDiff, loadVersions, useFileDiffs } from "./file-diffs.ts";
import { FileHeader, hasLines, headerHeight } from "./FileHeader.tsx";
import { FileNote, isImage } from "./FileNote.tsx";
import { anchorOf, viewerSides } from "./lines.ts";
import type { ReviewTarget } from "./store.ts";

/** What hangs under a line: a comment by its id, or the file's own note. */
type Note = number | "file";
type Item = CodeViewDiffItem<Note>;
export type ViewerOptions = CodeViewReactOptions<Note, undefined>;

const options = {
  ...diffOptions,
  stickyHeaders: true,
  hunkSeparators: "line-info-basic",
  expansionLineCount: 20,
  itemMetrics: { diffHeaderHeight: headerHeight },
  layout: { paddingTop: 0, paddingBottom: 16, gap: 0 },
  // Its search would cover only the files that have been read so far.
  searchOptions: { disableShortcuts: true },
  // The viewer gives these buttons no name.
  onPostRender({ shadowRoot }: HTMLElement): void {
    for (const button of shadowRoot?.querySelectorAll("[data-expand-button]") ?? [])
      button.ariaLabel = "Show more lines";
  },
  unsafeCSS: `
    :host {
      --diffs-modified-color-override: var(--color-accent);
      --diffs-bg-separator-override: color-mix(in oklab, var(--color-accent) 7%, var(--color-canvas));
    }
    [data-separator] { font-size: 11.5px }
    [data-unmodified-lines] { color: var(--color-muted) }
    [data-column-number] { visibility: var(--line-numbers) }`,
} as const;
const screenLines = 80;
const unloaded = toFileDiff("", "");
/** The viewer draws notes only in a file that has a line. */
const blank: FileDiffMetadata = { ...toFileDiff("", "@@ -1 +1 @@\n \n"), type: "new" };

export interface DiffListHandle {
  viewer(): CodeViewHandle<Note, undefined> | null;
  /** Undefined while the lines shown are not those of the file's present version. */
  diffOf(file: ReviewFile): FileDiffMetadata | undefined;
}

/** What makes a list of diffs a review. */
interface Reviewing {
  comments: Comment[];
  viewed: Set<string>;
  hideWhitespace: boolean;
  options: ViewerOptions;
  selection: CodeViewLineSelection | null;
  onSelect(selection: CodeViewLineSelection | null): void;
  onScroll(): void;
  renderActions(file: ReviewFile): ReactNode;
  /** `line` is 0 where its lines are not in view. */
  renderComment(id: number, line: number): ReactNode;
}

interface DiffListProps {
  threadId: string;
  comparison: Comparison;
  target: ReviewTarget;
  diffStyle: "unified" | "split";
  review?: Reviewing;
  ref?: Ref<DiffListHandle>;
}

function describeItem(file: ReviewFile, found: LoadedDiff | undefined, comments: Comment[]): Omit<Item, "id" | "type"> {
  if (hasLines(file) && !found) return { fileDiff: unloaded, annotations: [] };
  const diff = found?.diff.hunks.length ? found.diff : undefined;
  const hasNote = !diff || isImage(file) || found?.page || found?.hasMore;
  const ownSide = file.status === "deleted" && diff ? "deletions" : "additions";
  const notes = comments.map((comment): NonNullable<Item["annotations"]>[number] => {
    const lineNumber = diff ? anchorOf(diff, comment) : 0;
    return { side: lineNumber ? viewerSides[comment.side] : ownSide, lineNumber, metadata: comment.id };
  });
  if (hasNote) notes.unshift({ side: ownSide, lineNumber: 0, metadata: "file" });
  const last = found?.hasMore && diff?.hunks.at(-1);
  if (last) {
    const side = last.hunkContent.at(-1)?.additionLineIndex === diff!.additionLines.length ? "deletion" : "addition";
    notes.push({ side: `${side}s`, lineNumber: last[`${side}Start`] + last[`${side}Count`] - 1, metadata: "file" });
  }
  return { fileDiff: diff ?? blank, annotations: notes };
}

function firstScreenful(files: ReviewFile[], from?: string): ReviewFile[] {
  let lines = 0;
  const start = Math.max(
    0,
    files.findIndex(({ path }) => path === from),
  );
  return files.slice(start).filter((file) => {
    if (lines >= screenLines || !hasLines(file)) return false;
    lines += file.additions + file.deletions + 3;
    return true;
  });
}

/** The viewer takes a changed item only with another version, and lays out again each one that it takes. */
function useVersionedItems(): (item: Item) => Item {
  const [known] = useState(() => new Map<string, { source: FileDiffMetadata; look: string; item: Item }>());
  return (next) => {
    const old = known.get(next.id);
    const look = `${next.collapsed}${JSON.stringify(next.annotations)}`;
    const isSameDiff = old?.source === next.fileDiff;
    if (isSameDiff && old.look === look) return old.item;
    const own = next.fileDiff.name ? next.fileDiff : { ...next.fileDiff, name: next.id };
    const item = { ...next, fileDiff: isSameDiff ? old.item.fileDiff : own, version: (old?.item.version ?? 0) + 1 };
    known.set(next.id, { source: next.fileDiff, look, item });
    return item;
  };
}

/** Every file of a comparison, read-only without `review`. Unless files have versions, give it a new key for another. */
export function DiffList({ threadId, comparison, target, diffStyle, review, ref }: DiffListProps): ReactNode {
  const viewer = useRef<CodeViewHandle<Note, undefined>>(null);
  const { loaded, isCurrent, request } = useFileDiffs(threadId, comparison, review?.hideWhitespace ?? false);
  const files = useMemo(() => new Map<string, ReviewFile>(comparison.files.map((f) => [f.path, f])), [comparison]);
  /** What the user chose, until the file's viewed mark changes. */
  const [chosen, setChosen] = useState(new Map<string, { collapsed: boolean; viewed: boolean }>());
  const versioned = useVersionedItems();

  function loadedOf(file: ReviewFile): LoadedDiff | undefined {
    const found = loaded.get(file.path);
    return found instanceof Error || !hasLines(file) ? undefined : found;
  }
  const isViewed = (file: ReviewFile): boolean => review?.viewed.has(file.version ?? "") ?? false;
  const noteOf = (file: ReviewFile): string | undefined =>
    foldReason(file) ?? (loadedOf(file)?.minified ? "minified" : undefined);
  const choose = (file: ReviewFile, collapsed: boolean): void =>
    setChosen((old) => new Map(old).set(file.path, { collapsed, viewed: isViewed(file) }));

  const comments = Map.groupBy(review?.comments ?? [], ({ path }) => path);
  const items = Array.from(files.values(), (file) => {
    const [choice, viewed, own] = [chosen.get(file.path), isViewed(file), comments.get(file.path) ?? []];
    const isPlain = hasLines(file) ? !noteOf(file) : file.binary && isImage(file);
    const collapsed = choice?.viewed === viewed ? choice.collapsed : viewed || (!isPlain && own.length === 0);
    return versioned({ id: file.path, type: "diff", collapsed, ...describeItem(file, loadedOf(file), own) });
  });

  // Until they are read, files are as short as their headers. A screenful of those would be drawn for nothing.
  const [opening] = useState(() =>
    firstScreenful(
      items.flatMap(({ id, collapsed }) => (collapsed ? [] : files.get(id)!)),
      target.path,
    ),
  );
  const isReady = opening.every(({ path }) => loaded.has(path));
  useEffect(() => {
    if (!isReady) for (const file of opening) request(file);
  }, [isReady, opening, request]);

  useImperativeHandle(ref, () => ({
    viewer: () => viewer.current,
    diffOf: (file) => (isCurrent(file) ? loadedOf(file)?.diff : undefined),
  }));

  const latest = useRef({ comparison, files, choose });
  useEffect(() => void (latest.current = { comparison, files, choose }));

  // Once more when its lines have come: before that, the list may be too short to scroll.
  const targetLoaded = loaded.has(target.path ?? "");
  useEffect(() => {
    const file = latest.current.files.get(target.path ?? "");
    if (!file || !isReady) return;
    if (target.comment) latest.current.choose(file, false);
    const frame = requestAnimationFrame(() => {
      const id = file.path;
      const notes = (viewer.current?.getItem(id) as Item | undefined)?.annotations;
      const { lineNumber, side } = notes?.find(({ metadata }) => metadata === target.comment) ?? {};
      viewer.current?.scrollTo(
        lineNumber ? { type: "line", id, lineNumber, side, align: "center" } : { type: "item", id, align: "start" },
      );
    });
    return () => cancelAnimationFrame(frame);
  }, [target, targetLoaded, isReady]);

  const reviewOptions = review?.options;
  const allOptions = useMemo((): ViewerOptions => {
    const loadDiffFiles: ViewerOptions["loadDiffFiles"] = ({ name }) => {
      const loading = loadVersions(threadId, latest.current.comparison, latest.current.files.get(name)!);
      loading.catch(showError);
      return loading;
    };
    return { ...options, diffStyle, loadDiffFiles, ...reviewOptions };
  }, [threadId, diffStyle, reviewOptions]);

  return (
    <WorkerPoolContext value={workerPool}>
      <CodeView
        ref={viewer}
        items={isReady ? items : []}
        options={allOptions}
        selectedLines={review?.selection}
        onSelectedLinesChange={review?.onSelect}
        onScroll={review?.onScroll}
        className="min-h-0 flex-1 overflow-auto outline-none [&_diffs-container:has([data-no-lines])]:[--line-numbers:hidden]"
        renderCustomHeader={({ id, collapsed = false }) => {
          const [file, found] = [files.get(id), loaded.get(id)];
          if (!file) return null;
          return (
            <FileHeader
              file={file}
              collapsed={collapsed}
              note={noteOf(file)}
              error={found instanceof Error ? found : undefined}
              onToggle={() => choose(file, !collapsed)}
              onNeedDiff={request}
            >
              {review?.renderActions(file)}
            </FileHeader>
          );
        }}
        renderAnnotation={(...[{ metadata, lineNumber }, , { id }]) => {
          const file = files.get(id);
          if (!file) return null;
          if (metadata !== "file") return review?.renderComment(metadata, lineNumber);
          const onPage = (page: number): void => {
            request(file, page);
            viewer.current?.scrollTo({ type: "item", id, align: "start" });
          };
          return <FileNote {...{ threadId, comparison, file, onPage }} loaded={loadedOf(file)} />;
        }}
      />
    </WorkerPoolContext>
  );
}
