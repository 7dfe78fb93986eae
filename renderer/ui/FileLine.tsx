import { clsx } from "clsx";
import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import type { ReactNode } from "react";
import type { FileChange } from "#shared/changes.ts";

const marks = {
  added: { Icon: SquarePlus, color: "text-success" },
  modified: { Icon: SquareDot, color: "text-faint" },
  deleted: { Icon: SquareMinus, color: "text-danger" },
  renamed: { Icon: SquareArrowRight, color: "text-accent" },
};

/** The lines added and removed in these files together. */
export function DiffStat({ files }: { files: Pick<FileChange, "additions" | "deletions">[] }): ReactNode {
  const additions = files.reduce((sum, file) => sum + file.additions, 0);
  const deletions = files.reduce((sum, file) => sum + file.deletions, 0);
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs font-normal empty:hidden">
      {additions > 0 && <span className="text-success">+{additions.toLocaleString("en")}</span>}
      {deletions > 0 && <span className="text-danger">−{deletions.toLocaleString("en")}</span>}
    </span>
  );
}

/** A changed file, for a flex row. `children` are notes on it. */
export function FileLine({ file, children }: { file: FileChange; children?: ReactNode }): ReactNode {
  const { Icon, color } = marks[file.status];
  const nameStart = file.path.lastIndexOf("/") + 1;
  const renamed = file.oldPath ? `${file.oldPath} → ` : "";
  return (
    <>
      <Icon role="img" aria-label={file.status} className={color} />
      <span title={renamed + file.path} className="flex min-w-0 flex-1 text-left">
        <span className="overflow-hidden text-ellipsis whitespace-pre text-faint">
          {renamed + file.path.slice(0, nameStart)}
        </span>
        <span className={clsx("max-w-full shrink-0 truncate", file.status === "deleted" && "line-through")}>
          {file.path.slice(nameStart)}
        </span>
      </span>
      {children}
      {file.modes && <span className="shrink-0 text-xs text-faint">{describeModes(file.modes)}</span>}
      {file.binary && <span className="shrink-0 text-xs text-faint">binary</span>}
      <DiffStat files={[file]} />
    </>
  );
}

const modeNames: Record<string, string> = { 100644: "file", 100755: "executable", 120000: "link", 160000: "submodule" };

function describeModes({ from, to }: { from: string; to: string }): string {
  return `${modeNames[from] ?? from} → ${modeNames[to] ?? to}`;
}
