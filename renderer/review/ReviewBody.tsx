import type { CodeViewLineSelection, SelectedLineRange } from "@pierre/diffs";
import { MessageSquarePlus } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { ReviewDiff, ReviewFile, Side } from "#shared/review.ts";
import { IconButton } from "../ui/Button.tsx";
import { CommentCard } from "./CommentCard.tsx";
import { DiffList, type DiffListHandle, type ViewerOptions } from "./DiffList.tsx";
import { EditTools, RevertFile, type Spot } from "./EditTools.tsx";
import { FileTree } from "./FileTree.tsx";
import { editAt, editsIn, selectedLines, sideOf, viewerSides } from "./lines.ts";
import { setViewed, spanOf, startComment, useReviewState } from "./state.ts";
import { reveal, type ReviewTarget, useReview, useReviewLayout } from "./store.ts";

// The race view gets it from here too, so that both share one lazy module.
export { DiffList };

interface ReviewBodyProps {
  threadId: string;
  diff: ReviewDiff;
  target: ReviewTarget;
}

/** The diff with all that can be done to it. */
export function ReviewBody({ threadId, diff, target }: ReviewBodyProps): ReactNode {
  const { split, hideWhitespace, tree, maximizedTree } = useReviewLayout();
  const hasTree = useReview(({ maximized }) => (maximized ? maximizedTree : tree));
  const { comments, viewed: versions } = useReviewState(threadId);
  const viewed = useMemo(() => new Set(versions), [versions]);
  const list = useRef<DiffListHandle>(null);
  const frame = useRef<HTMLDivElement>(null);
  const [selection, setSelection] = useState<CodeViewLineSelection | null>(null);
  const [tools, setTools] = useState<{ spot: Spot; top?: number } | null>(null);
  const [topPath, setTopPath] = useState<string>();
  const span = spanOf(diff);
  const fileAt = (path?: string): ReviewFile | undefined => diff.files.find((file) => file.path === path);

  useEffect(() => useReview.subscribe(({ editing }, old) => old.editing && !editing && setSelection(null)), []);

  function spotAt(path: string, side: Side, line: number): Spot | undefined {
    const file = fileAt(path);
    const lines = file && list.current?.diffOf(file);
    const edit = lines && editAt(lines, side, line);
    return edit && { file: file!, side, line, edit };
  }

  function comment(path: string, range?: SelectedLineRange): void {
    const file = fileAt(path)!;
    const lines = list.current?.diffOf(file);
    const isOnLines = range && lines?.hunks.length;
    startComment(threadId, span, file, isOnLines ? selectedLines(lines, range) : { side: "new", start: 0, end: 0 });
    setSelection(isOnLines ? { id: path, range } : null);
    setTools(null);
  }

  const latest = useRef({ comment, spotAt });
  useEffect(() => void (latest.current = { comment, spotAt }));
  const options = useMemo(
    (): ViewerOptions => ({
      enableLineSelection: true,
      enableGutterUtility: true,
      lineHoverHighlight: "number",
      onGutterUtilityClick() {},
      onLineSelectionEnd: (range, { item }) => range && latest.current.comment(item.id, range),
      onLineEnter(line, { item }) {
        const side = sideOf("annotationSide" in line ? line.annotationSide : undefined);
        const spot = latest.current.spotAt(item.id, side, line.lineNumber);
        const top = line.lineElement.getBoundingClientRect().top - frame.current!.getBoundingClientRect().top;
        setTools(spot ? { spot, top } : null);
      },
    }),
    [],
  );

  /** Tools that the keyboard brought up stay. */
  const dropHover = (): void => setTools((old) => (old?.top === undefined ? old : null));

  function onScroll(): void {
    dropHover();
    const viewer = list.current?.viewer()?.getInstance();
    const isAbove = ({ id }: { id: string }): boolean => viewer!.getTopForItem(id)! <= viewer!.getScrollTop() + 1;
    setTopPath(viewer?.getRenderedItems().findLast(isAbove)?.id);
  }

  /** Selects the next or the previous edit, or goes to the next file whose lines have yet to be read. */
  function step(by: 1 | -1): void {
    const viewer = list.current?.viewer();
    const from = Math.max(0, diff.files.indexOf(fileAt(selection?.id ?? topPath)!));
    for (let index = from, file; (file = diff.files[index]); index += by) {
      const id = file.path;
      if (viewer?.getItem(id)?.collapsed) continue;
      const lines = list.current?.diffOf(file);
      if (!lines && index !== from) return (setSelection(null), reveal(threadId, id));
      const ranges = (lines ? editsIn(lines) : []).map((edit): SelectedLineRange => {
        const side = edit.new.count > 0 ? "new" : "old";
        return { side: viewerSides[side], start: edit[side].start, end: edit[side].start + edit[side].count - 1 };
      });
      const now = selection?.id === id ? selection.range : undefined;
      const at = ranges.findIndex(({ side, start }) => side === now?.side && start === now?.start);
      const range = at < 0 ? ranges.at(by > 0 ? 0 : -1) : ranges[at + by];
      if (!range) continue;
      setSelection({ id, range });
      setTools({ spot: spotAt(id, sideOf(range.side), range.start)! });
      return viewer?.scrollTo({ type: "line", id, lineNumber: range.start, side: range.side, align: "center" });
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    const isTyping = (event.nativeEvent.composedPath()[0] as Element).matches("textarea, input:not([type=checkbox])");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const file = fileAt(selection?.id ?? topPath) ?? diff.files[0]!;
    const actions: Record<string, () => void> = {
      j: () => step(1),
      k: () => step(-1),
      c: () => comment(file.path, selection?.range),
      v: () => setViewed(threadId, file.version!, !viewed.has(file.version!)),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]!();
  }

  function renderActions(file: ReviewFile): ReactNode {
    const commentOnFile = (): void => (comment(file.path), reveal(threadId, file.path));
    return (
      <>
        <IconButton size="sm" label="Comment on file" icon={MessageSquarePlus} onClick={commentOnFile} />
        <RevertFile threadId={threadId} span={span} file={file} />
        <label className="flex h-6 items-center gap-1.5 rounded-md px-1.5 text-xs text-muted select-none hover:bg-hover">
          <input
            type="checkbox"
            checked={viewed.has(file.version!)}
            onChange={(event) => setViewed(threadId, file.version!, event.target.checked)}
          />
          <span className="@max-md:sr-only">Viewed</span>
        </label>
      </>
    );
  }

  function renderComment(id: number, line: number): ReactNode {
    const found = comments.find((one) => one.id === id);
    return found && <CommentCard key={id} threadId={threadId} comment={found} line={line} />;
  }

  const review = { comments, viewed, hideWhitespace, options, selection, onScroll, renderActions, renderComment };
  // Its line numbers belong to one version of the file.
  const spot = tools && diff.files.includes(tools.spot.file) && tools.spot;

  return (
    <div className="flex min-h-0 flex-1 flex-col @3xl:flex-row">
      {hasTree && (
        <FileTree {...{ threadId, viewed, comments }} files={diff.files} current={topPath ?? diff.files[0]?.path} />
      )}
      <div
        ref={frame}
        role="group"
        aria-label="Diff"
        aria-keyshortcuts="j k c v"
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerLeave={dropHover}
        className="relative flex min-h-0 min-w-0 flex-1 flex-col outline-none"
      >
        {spot && (
          <div
            role="toolbar"
            aria-label="This change"
            style={tools.top === undefined ? { bottom: 8 } : { top: tools.top - 3 }}
            className="absolute right-3.5 z-10 flex  items-center rounded-md border bg-raised shadow-card"
          >
            <EditTools threadId={threadId} span={span} spot={spot} />
          </div>
        )}
        <DiffList
          ref={list}
          threadId={threadId}
          comparison={diff}
          target={target}
          diffStyle={split ? "split" : "unified"}
          review={{ ...review, onSelect: setSelection }}
        />
      </div>
    </div>
  );
}
