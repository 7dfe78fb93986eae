import type { ReactNode } from "react";

export function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title}>
      <h3 className="mb-1.5 text-sm font-medium text-muted">{title}</h3>
      <div className="divide-y rounded-lg border">{children}</div>
    </section>
  );
}

interface RowProps {
  title: string;
  help?: ReactNode;
  /** Stands beside the title. The children go below it, at full width. */
  control?: ReactNode;
  children?: ReactNode;
}

export function Row({ title, help, control, children }: RowProps): ReactNode {
  return (
    <div className="flex flex-col gap-2.5 px-3.5 py-2.5">
      <div className="flex items-center gap-6">
        <div className="min-w-0 flex-1 wrap-anywhere">
          <div className="font-medium">{title}</div>
          {help && <p className="text-sm text-muted">{help}</p>}
        </div>
        {control && <div className="flex shrink-0 items-center gap-2">{control}</div>}
      </div>
      {children}
    </div>
  );
}
