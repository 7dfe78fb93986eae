import { clsx } from "clsx";
import { FoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadState, ThreadSummary } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { useAgent } from "../api/queries.ts";
import { formatCount, formatUsage } from "../format.ts";
import { useThreadView } from "../state/threads.ts";
import { Button } from "../ui/Button.tsx";
import { Popover } from "../ui/Popover.tsx";

const nearlyFullPercent = 85;
const serverColors = { connected: "text-success", pending: "text-faint", failed: "text-danger" };

function Fact({ name, children }: { name: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="flex justify-between gap-3 text-sm">
      <span className="flex min-w-0 items-center gap-2 text-muted">{name}</span>
      <span className="shrink-0 tabular-nums">{children}</span>
    </div>
  );
}

function Breakdown({ context }: { context: NonNullable<ThreadState["context"]> }): ReactNode {
  const { usedTokens, maxTokens } = context;
  const sources = context.sources.toSorted((a, b) => b.share - a.share);
  const shade = (index: number): number => Math.max(0.2, 1 - index * 0.2);
  return (
    <div className="flex flex-col gap-1">
      <Fact name="In use">
        {formatCount(usedTokens)} of {formatCount(maxTokens)} tokens
      </Fact>
      <div className="my-1 h-1.5 overflow-hidden rounded-full bg-active">
        <div
          className={clsx("flex h-full min-w-1", sources.length === 0 && "bg-accent")}
          style={{ width: `${(100 * usedTokens) / maxTokens}%` }}
        >
          {sources.map(({ name, share }, index) => (
            <div key={name} className="bg-accent" style={{ flexGrow: share, opacity: shade(index) }} />
          ))}
        </div>
      </div>
      {sources.map(({ name, share }, index) => (
        <Fact
          key={name}
          name={
            <>
              <span className="size-2 rounded-xs bg-accent" style={{ opacity: shade(index) }} />
              {name}
            </>
          }
        >
          {formatCount(Math.round(share * usedTokens))}
        </Fact>
      ))}
    </div>
  );
}

/** How full the agent's context is. It opens to the breakdown, the thread's tokens and the MCP servers. */
export function ContextMeter({ thread }: { thread: ThreadSummary }): ReactNode {
  const state = useThreadView(thread.id, (view) => view.state);
  const canCompact = useAgent(thread.agent)?.capabilities.compact;
  if (!state) return null;
  const { context, usage, mcpServers } = state;
  const percent = context?.maxTokens ? Math.min(100, Math.ceil((100 * context.usedTokens) / context.maxTokens)) : 0;
  const compact = (): void =>
    perform(() => api.threads.send({ thread: thread.id, prompt: { text: "/compact" }, followUp: "queue" }));
  const trigger = (
    <Button
      variant="ghost"
      aria-label={context ? `Context: ${percent}% used` : "Context"}
      className="px-1.5! text-xs font-normal"
    >
      <svg viewBox="0 0 16 16" aria-hidden className="size-4 -rotate-90" fill="none" strokeWidth="2.2">
        <circle cx="8" cy="8" r="6" className="stroke-line-strong" />
        <circle
          cx="8"
          cy="8"
          r="6"
          pathLength={100}
          strokeDasharray={`${percent} 100`}
          className={percent >= nearlyFullPercent ? "stroke-warning" : "stroke-accent"}
        />
      </svg>
      {context && <span className="tabular-nums @max-lg:hidden">{percent}%</span>}
    </Button>
  );
  return (
    <Popover title="Context" side="top" trigger={trigger}>
      {context ? (
        <Breakdown context={context} />
      ) : (
        <p className="text-sm text-faint">The agent has not reported its context yet.</p>
      )}
      <div className="flex flex-col gap-1 border-t pt-2.5">
        <Fact name="Thread tokens">{formatUsage(usage)}</Fact>
        <Fact name="Read from the cache">{formatCount(usage.cachedTokens)}</Fact>
      </div>
      {mcpServers.length > 0 && (
        <section aria-label="MCP servers" className="flex flex-col gap-1 border-t pt-2.5">
          <h3 className="text-sm font-medium">MCP servers</h3>
          {mcpServers.map(({ name, status }) => (
            <Fact key={name} name={name}>
              <span className={serverColors[status]}>{status}</span>
            </Fact>
          ))}
        </section>
      )}
      {canCompact && (
        <Button icon={FoldVertical} disabled={thread.status !== "idle"} onClick={compact}>
          Compact
        </Button>
      )}
    </Popover>
  );
}
