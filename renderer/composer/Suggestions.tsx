import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { File, type LucideIcon, Sparkles, SquareSlash } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentStatus, SlashCommand } from "#shared/agents.ts";
import { orpc } from "../api/client.ts";
import type { Mention } from "./mention.ts";

export interface Suggestion {
  name: string;
  description?: string;
  icon: LucideIcon;
}

export interface SuggestionSource {
  projectId: string;
  threadId?: string;
  agent?: AgentStatus;
  /** The running session's own, where there is one. */
  commands?: SlashCommand[];
}

const maxSuggestions = 50;

function matchCommands(listed: SlashCommand[], agent: AgentStatus | undefined, query: string): Suggestion[] {
  const all = new Map<string, Suggestion>();
  if (agent?.capabilities.compact)
    all.set("compact", { name: "compact", description: "Shorten the context to a summary", icon: SquareSlash });
  if (agent?.capabilities.goals)
    all.set("goal", { name: "goal", description: "Keep working until a goal is met", icon: SquareSlash });
  for (const { name, description, kind } of listed)
    all.set(name, { name, description, icon: kind === "skill" ? Sparkles : SquareSlash });
  const position = ({ name }: Suggestion): number => name.toLowerCase().indexOf(query.toLowerCase());
  return [...all.values()]
    .filter((command) => position(command) >= 0)
    .sort((a, b) => position(a) - position(b) || a.name.localeCompare(b.name));
}

export function useSuggestions(
  mention: Mention | undefined,
  source: SuggestionSource,
): { found: Suggestion[]; note: string } {
  const { projectId: project, threadId: thread, agent, commands } = source;
  const query = mention?.query ?? "";
  const files = useQuery(
    orpc.projects.files.queryOptions({
      input: { project, thread, query },
      enabled: mention?.sign === "@",
      placeholderData: keepPreviousData,
      gcTime: 0,
    }),
  );
  const listed = useQuery(
    orpc.agents.commands.queryOptions({
      input: { project, agent: agent?.id ?? "" },
      enabled: mention?.sign === "/" && agent?.ready === true && !commands?.length,
    }),
  );
  if (!mention) return { found: [], note: "" };
  const [request, found, none] =
    mention.sign === "@"
      ? [files, files.data?.map((name) => ({ name, icon: File })) ?? [], "No matching file"]
      : [listed, matchCommands(commands?.length ? commands : (listed.data ?? []), agent, query), "No matching command"];
  return {
    found: found.slice(0, maxSuggestions),
    note: request.error?.message ?? (request.isLoading ? "Looking…" : none),
  };
}

interface SuggestionsProps {
  id: string;
  found: Suggestion[];
  /** Shown when nothing is found. */
  note: string;
  active: number;
  below?: boolean;
  onPick(suggestion: Suggestion): void;
}

const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "nearest" });

/** The keyboard stays in the text box, which steers this list. */
export function Suggestions({ id, found, note, active, below, onPick }: SuggestionsProps): ReactNode {
  const box = clsx(
    "popup absolute inset-x-0 z-20 max-h-64 overflow-y-auto p-1",
    below ? "top-full mt-1.5" : "bottom-full mb-1.5",
  );
  if (found.length === 0) return <output className={clsx(box, "px-3 py-2 text-faint")}>{note}</output>;
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Suggestions"
      className={box}
      onMouseDown={(event) => event.preventDefault()}
    >
      {found.map((suggestion, index) => (
        <div
          key={suggestion.name}
          id={`${id}-${index}`}
          ref={index === active ? reveal : undefined}
          role="option"
          aria-selected={index === active}
          onClick={() => onPick(suggestion)}
          className="popup-item hover:bg-hover aria-selected:bg-active"
        >
          <suggestion.icon className="text-faint" />
          <span className="max-w-full shrink-0 truncate">{suggestion.name}</span>{" "}
          <span className="truncate text-sm text-faint">{suggestion.description}</span>
        </div>
      ))}
    </div>
  );
}
