import { clsx } from "clsx";
import {
  ChevronRight,
  Circle,
  CircleCheck,
  CircleDot,
  ListChecks,
  Pause,
  Play,
  SquareTerminal,
  Target,
  X,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { useAgent } from "../api/queries.ts";
import { Queue } from "../composer/Queue.tsx";
import { useThreadView } from "../state/threads.ts";
import { IconButton } from "../ui/Button.tsx";

const line = "flex h-8 items-center gap-2 pr-1.5 pl-3";
const todoMarks = {
  pending: { Icon: Circle, color: "text-faint" },
  active: { Icon: CircleDot, color: "text-accent" },
  done: { Icon: CircleCheck, color: "text-success" },
};
const goalLabels = { active: "Goal", paused: "Goal paused", done: "Goal met" };

function Todos({ thread }: { thread: ThreadSummary }): ReactNode {
  const todos = useThreadView(thread.id, ({ state }) => state.todos) ?? [];
  const [chosenOpen, setOpen] = useState<boolean>();
  const done = todos.filter((todo) => todo.status === "done").length;
  const open = chosenOpen ?? (thread.status === "running" && done < todos.length);
  if (todos.length === 0) return null;
  return (
    <section aria-label="Todos">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className={clsx(line, "w-full rounded-xl pr-3!")}
      >
        <ListChecks className="text-faint" />
        <span className="shrink-0 font-medium">
          {done} of {todos.length} done
        </span>
        <span className="flex-1 truncate text-left text-muted">
          {!open && todos.find((todo) => todo.status === "active")?.text}
        </span>
        <ChevronRight className={clsx("text-faint", open && "rotate-90")} />
      </button>
      {open && (
        <ul className="px-3 pb-2">
          {todos.map(({ text, status }, index) => {
            const { Icon, color } = todoMarks[status];
            return (
              <li
                key={index}
                className={clsx(
                  "flex gap-2 py-0.5",
                  status === "done" && "text-faint line-through",
                  status === "pending" && "text-muted",
                )}
              >
                <Icon role="img" aria-label={status} className={clsx("mt-0.5", color)} />
                {text}
              </li>
            );
          })}
        </ul>
      )}
    </section>
  );
}

function Goal({ threadId }: { threadId: string }): ReactNode {
  const goal = useThreadView(threadId, ({ state }) => state.goal);
  const act = (action: "pause" | "resume" | "clear"): void =>
    perform(() => api.threads.goal({ thread: threadId, action }));
  if (!goal) return null;
  return (
    <section aria-label="Goal" className={line}>
      <Target className={goal.status === "active" ? "text-accent" : "text-faint"} />
      <span className="shrink-0 font-medium">{goalLabels[goal.status]}</span>
      <span className="flex-1 truncate text-muted" title={goal.text}>
        {goal.text}
      </span>
      <div className="flex">
        {goal.status === "active" && (
          <IconButton size="sm" label="Pause goal" icon={Pause} onClick={() => act("pause")} />
        )}
        {goal.status === "paused" && (
          <IconButton size="sm" label="Resume goal" icon={Play} onClick={() => act("resume")} />
        )}
        <IconButton size="sm" label="Clear goal" icon={X} onClick={() => act("clear")} />
      </div>
    </section>
  );
}

function Tasks({ threadId }: { threadId: string }): ReactNode {
  const tasks = useThreadView(threadId, ({ state }) => state.tasks);
  if (!tasks?.length) return null;
  return (
    <ul aria-label="Background tasks">
      {tasks.map(({ id, label }) => (
        <li key={id} className={line}>
          <SquareTerminal className="text-accent" />
          <span className="shrink-0 font-medium">In the background</span>
          <span className="flex-1 truncate text-muted" title={label}>
            {label}
          </span>
          <IconButton
            size="sm"
            label="Cancel task"
            icon={X}
            onClick={() => perform(() => api.threads.cancelTask({ thread: threadId, task: id }))}
          />
        </li>
      ))}
    </ul>
  );
}

/** What goes on beside the conversation. It takes no room while there is nothing. */
export function Activity({ thread }: { thread: ThreadSummary }): ReactNode {
  const capabilities = useAgent(thread.agent)?.capabilities;
  return (
    <div className="max-h-[28vh] min-h-8.5 divide-y overflow-y-auto rounded-xl border bg-panel text-sm empty:hidden">
      {capabilities?.goals && <Goal threadId={thread.id} />}
      <Todos thread={thread} />
      {capabilities?.tasks && <Tasks threadId={thread.id} />}
      <Queue threadId={thread.id} />
    </div>
  );
}
