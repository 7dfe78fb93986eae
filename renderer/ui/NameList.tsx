import type { ReactNode } from "react";
import { VList } from "virtua";

const rowHeight = 26;
const visibleRows = 7;

interface NameListProps<Entry> {
  title: string;
  entries: Entry[];
  /** One line for an entry. By default the entry is its own text. */
  render?(entry: Entry): ReactNode;
}

/** A titled list of any length in a dialog, such as of files. Nothing shows for an empty one. */
export function NameList<Entry>({ title, entries, render }: NameListProps<Entry>): ReactNode {
  if (entries.length === 0) return null;
  return (
    <section aria-label={title} className="shrink-0">
      <h3 className="mb-1.5 text-sm font-medium text-muted">{title}</h3>
      <div className="rounded-lg border bg-panel py-1">
        <VList
          tabIndex={0}
          data={entries}
          itemSize={rowHeight}
          style={{ height: Math.min(entries.length, visibleRows + 0.5) * rowHeight }}
        >
          {(entry) => (
            <div className="flex items-center gap-2 px-2.5 text-sm" style={{ height: rowHeight }}>
              {render?.(entry) ?? (
                <span className="truncate" title={String(entry)}>
                  {String(entry)}
                </span>
              )}
            </div>
          )}
        </VList>
      </div>
    </section>
  );
}
