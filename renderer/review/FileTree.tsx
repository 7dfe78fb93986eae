import { clsx } from "clsx";
import { Check, ChevronRight, MessageSquare, Search } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { VList } from "virtua";
import type { Comment, ReviewFile } from "#shared/review.ts";
import { FileLine } from "../ui/FileLine.tsx";
import { reveal } from "./store.ts";

interface Row {
  path: string;
  name: string;
  depth: number;
  /** Absent for a folder. */
  file?: ReviewFile;
}

/** In the order of the diff. A folder that holds nothing but one folder shares its row. */
function treeRows(files: ReviewFile[], closed: Set<string>, prefix = "", depth = 0): Row[] {
  const nextPart = ({ path }: ReviewFile, from: string): string => /^[^/]*\/?/.exec(path.slice(from.length))![0];
  return [...Map.groupBy(files, (file) => nextPart(file, prefix))].flatMap(([name, inside]): Row[] => {
    const first = inside[0]!;
    if (!name.endsWith("/")) return [{ path: first.path, name, depth, file: first }];
    let path = prefix + name;
    for (let next = nextPart(first, path); next.endsWith("/"); next = nextPart(first, path)) {
      if (!inside.every((file) => file.path.startsWith(path + next))) break;
      path += next;
    }
    const children = closed.has(path) ? [] : treeRows(inside, closed, path, depth + 1);
    return [{ path, name: path.slice(prefix.length, -1), depth }, ...children];
  });
}

interface FileTreeProps {
  threadId: string;
  files: ReviewFile[];
  viewed: Set<string>;
  comments: Comment[];
  current?: string;
}

const rowHeight = 26;

export function FileTree({ threadId, files, viewed, comments, current }: FileTreeProps): ReactNode {
  const [filter, setFilter] = useState("");
  const [closed, setClosed] = useState(new Set<string>());
  const rows = useMemo(() => {
    const found = files.filter(({ path }) => path.toLowerCase().includes(filter.trim().toLowerCase()));
    return treeRows(found, filter ? new Set() : closed);
  }, [files, filter, closed]);
  const commented = new Set(comments.map(({ path }) => path));
  return (
    <section
      aria-label="File tree"
      style={{ "--rows": `${Math.max(rows.length, 1) * rowHeight + 42}px` } as object}
      className="flex h-(--rows) max-h-2/5 shrink-0 flex-col border-b @3xl:h-auto @3xl:max-h-none @3xl:w-68 @3xl:border-r @3xl:border-b-0"
    >
      <label className="flex h-9 shrink-0 items-center gap-2 px-3 text-faint">
        <Search />
        <input
          aria-label="Filter files"
          placeholder="Filter files"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          className="min-w-0 flex-1 text-sm text-ink outline-none"
        />
      </label>
      {rows.length === 0 && <p className="px-8.5 text-sm text-faint">No file matches.</p>}
      <VList data={rows} itemSize={rowHeight} className="min-h-0 flex-1 px-1.5">
        {({ path, name, depth, file }) => (
          <button
            key={path}
            type="button"
            aria-current={path === current}
            aria-expanded={file ? undefined : !closed.has(path)}
            onClick={() => (file ? reveal(threadId, path) : setClosed(closed.symmetricDifference(new Set([path]))))}
            style={{ height: rowHeight, paddingLeft: 6 + depth * 12 }}
            className="flex w-full items-center gap-1.5 rounded-md pr-1.5 text-sm hover:bg-hover aria-[current=true]:bg-active"
          >
            {file ? (
              <FileLine file={{ ...file, path: name, oldPath: undefined, modes: undefined, binary: false }}>
                {commented.has(path) && <MessageSquare role="img" aria-label="has comments" className="text-accent" />}
                {viewed.has(file.version!) && <Check role="img" aria-label="viewed" className="text-success" />}
              </FileLine>
            ) : (
              <>
                <ChevronRight className={clsx("text-faint", !closed.has(path) && "rotate-90")} />
                <span className="truncate text-muted">{name}</span>
              </>
            )}
          </button>
        )}
      </VList>
    </section>
  );
}
