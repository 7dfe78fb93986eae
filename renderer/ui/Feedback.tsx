import { clsx } from "clsx";
import { CircleAlert, Info, Loader, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

export function Spinner({ className }: { className?: string }): ReactNode {
  // Chromium animates an HTML element off the main thread, but not an SVG one.
  return (
    <span className={clsx("inline-flex shrink-0 motion-safe:animate-spin", className)}>
      <Loader />
    </span>
  );
}

export function Loading({ label }: { label: string }): ReactNode {
  return (
    <output className="flex flex-1 items-center justify-center gap-2 p-6 text-faint transition-opacity delay-200 starting:opacity-0">
      <Spinner />
      {label}
    </output>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-1 flex-col items-center justify-center gap-1 p-8 text-center">
      <div className="mb-2 rounded-xl border bg-panel p-2.5 text-faint">
        <Icon className="size-5" strokeWidth={1.5} />
      </div>
      <h2 className="text-md font-medium">{title}</h2>
      {children && <p className="max-w-sm wrap-anywhere whitespace-pre-wrap text-muted">{children}</p>}
      {action && <div className="mt-3 flex gap-2">{action}</div>}
    </div>
  );
}

const tones = {
  info: { Icon: Info, box: "bg-panel", icon: "text-faint" },
  warning: { Icon: TriangleAlert, box: "border-warning/25 bg-warning/6", icon: "text-warning" },
  error: { Icon: CircleAlert, box: "border-danger/25 bg-danger/6", icon: "text-danger" },
};

interface CalloutProps {
  tone?: keyof typeof tones;
  icon?: LucideIcon;
  children: ReactNode;
  action?: ReactNode;
}

/** A message in the flow of the page, with the buttons that answer it. */
export function Callout({ tone = "info", icon, children, action }: CalloutProps): ReactNode {
  const Icon = icon ?? tones[tone].Icon;
  return (
    <div
      role={tone === "error" ? "alert" : undefined}
      className={clsx("flex flex-wrap items-start gap-x-2.5 gap-y-1 rounded-lg border px-3 py-2", tones[tone].box)}
    >
      <Icon className={clsx("mt-1.25", tones[tone].icon)} />
      <div className="min-w-0 flex-1 basis-48 py-0.5 wrap-anywhere whitespace-pre-wrap">{children}</div>
      {action && <div className="ml-auto flex gap-1.5">{action}</div>}
    </div>
  );
}

/** Shows a request's error, if it has one. */
export function ErrorNote({ error }: { error: Error | null }): ReactNode {
  return error && <Callout tone="error">{error.message}</Callout>;
}
