import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Comparison } from "#shared/changes.ts";
import type { ReviewFile, Side } from "#shared/review.ts";
import { orpc } from "../api/client.ts";
import { Button } from "../ui/Button.tsx";
import type { LoadedDiff } from "./file-diffs.ts";
import { hasLines } from "./FileHeader.tsx";

const imageName = /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i;
const byteFormat = new Intl.NumberFormat("en", {
  notation: "compact",
  style: "unit",
  unit: "byte",
  unitDisplay: "narrow",
});

export const isImage = (file: ReviewFile): boolean => imageName.test(file.path);

interface PictureProps {
  threadId: string;
  commit: string;
  path: string;
  label: string;
}

function Picture({ threadId, commit, path, label }: PictureProps): ReactNode {
  const input = { thread: threadId, commit, path };
  const { data, error } = useQuery(orpc.review.file.queryOptions({ input, staleTime: Infinity, gcTime: 10_000 }));
  const [size, setSize] = useState("");
  // The browser tells the other formats apart by their content.
  const type = /\.svg$/i.test(path) ? "image/svg+xml" : "image/png";
  return (
    <figure className="flex min-w-0 flex-1 flex-col items-center gap-1.5">
      <div className="flex h-44 w-full items-center justify-center rounded-lg border bg-[repeating-conic-gradient(var(--color-active)_0_25%,transparent_0_50%)] bg-size-[16px_16px] p-2">
        {data && (
          <img
            alt={`${label}: ${path}`}
            src={`data:${type};base64,${data}`}
            onLoad={({ currentTarget: image }) => setSize(` · ${image.naturalWidth} × ${image.naturalHeight}`)}
            className="max-h-full max-w-full object-contain"
          />
        )}
        {error?.message}
      </div>
      <figcaption className="text-xs">{label + size}</figcaption>
    </figure>
  );
}

function describe(file: ReviewFile): string {
  if (hasLines(file)) return "Only whitespace changed.";
  if (!file.binary) return file.oldPath || file.modes ? "The content is the same." : "Empty file.";
  const sizes = (["old", "new"] as Side[]).flatMap((side) => file.bytes?.[side] ?? []).map(byteFormat.format);
  return `Binary file${sizes.length > 0 ? `, ${sizes.join(" → ")}` : ""}`;
}

interface FileNoteProps {
  threadId: string;
  comparison: Comparison;
  file: ReviewFile;
  loaded?: LoadedDiff;
  onPage(page: number): void;
}

/** What a file's lines cannot show: its pictures, that it has no lines, or that there are more of them. */
export function FileNote({ threadId, comparison: { from, to }, file, loaded, onPage }: FileNoteProps): ReactNode {
  const { path, oldPath = path, status } = file;
  return (
    <div className="flex flex-col gap-2 px-3 py-2 font-sans text-sm text-faint">
      {isImage(file) && (
        <div className="flex gap-3">
          {status !== "added" && <Picture threadId={threadId} commit={from} path={oldPath} label="Before" />}
          {status !== "deleted" && <Picture threadId={threadId} commit={to} path={path} label="After" />}
        </div>
      )}
      {!loaded?.diff.hunks.length && <p data-no-lines>{describe(file)}</p>}
      {loaded && (loaded.page > 0 || loaded.hasMore) && (
        <div className="flex items-center gap-1.5">
          <span className="flex-1">Part {loaded.page + 1} of a very long diff</span>
          <Button size="sm" disabled={loaded.page === 0} onClick={() => onPage(loaded.page - 1)}>
            Previous part
          </Button>
          <Button size="sm" disabled={!loaded.hasMore} onClick={() => onPage(loaded.page + 1)}>
            Next part
          </Button>
        </div>
      )}
    </div>
  );
}
