import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Search, SearchX } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { create } from "zustand";
import { type Hit, rangesOf, termsOf } from "#shared/search.ts";
import { api } from "../api/client.ts";
import { formatMoment, plural } from "../format.ts";
import { keysOf } from "../palette/keys.ts";
import { openThread, useCurrentProject } from "../state/navigation.ts";
import { useOverview } from "../state/overview.ts";
import { IconButton } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { closeDialog, showDialog } from "../ui/dialogs.tsx";
import { EmptyState, ErrorNote, Loading } from "../ui/Feedback.tsx";
import { Input, isSubmitKey } from "../ui/Input.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { isRunning, useImports } from "./imports.ts";
import { setMark } from "./mark.ts";

/** Kept, so that the user can come back for the next hit. */
const useSearch = create(() => ({ text: "", scope: "all" as "all" | "project" }));

const places = { prompt: "You", answer: "Agent" };

function Marked({ text, terms }: { text: string; terms: string[] }): ReactNode {
  const cuts = [0, ...rangesOf(text, terms).flat(), text.length];
  return cuts.slice(1).map((end, index) => {
    const piece = text.slice(cuts[index], end);
    return index % 2 ? <mark key={index}>{piece}</mark> : piece;
  });
}

/** Drops the loudest of Markdown's signs, unless they are what was looked for. */
function withoutMarkup(excerpt: string, terms: string[]): string {
  return terms.some((term) => /[`*]/.test(term)) ? excerpt : excerpt.replace(/`+|\*\*/g, "");
}

interface HitRowProps {
  id: string;
  hit: Hit;
  terms: string[];
  active: boolean;
  onPoint(): void;
  onOpen(): void;
}

function HitRow({ id, hit, terms, active, onPoint, onOpen }: HitRowProps): ReactNode {
  const element = useRef<HTMLLIElement>(null);
  const thread = useOverview(({ threads }) => threads.get(hit.thread));
  const project = useOverview(({ projects }) => projects.find(({ id }) => id === thread?.projectId));
  useEffect(() => void (active && element.current?.scrollIntoView({ block: "nearest" })), [active]);
  if (!thread) return null;
  const facts = [project?.name, thread.status === "archived" && "archived", formatMoment(thread.updatedAt)];
  return (
    <li
      ref={element}
      id={id}
      role="option"
      aria-selected={active}
      onPointerMove={onPoint}
      onClick={onOpen}
      className="cursor-default scroll-my-2 rounded-lg px-3 py-2 aria-selected:bg-active"
    >
      <div className="flex items-baseline gap-3">
        <span className="min-w-0 flex-1 truncate font-medium">
          <Marked text={thread.title} terms={terms} />
        </span>
        <span className="max-w-1/2 truncate text-xs text-muted">{facts.filter(Boolean).join(" · ")}</span>
      </div>
      {hit.where !== "title" && (
        <p className="mt-0.5 line-clamp-2 text-sm wrap-anywhere text-muted">
          <span className="mr-2 font-medium">
            {places[hit.where]}, turn {hit.turn}
          </span>{" "}
          <Marked text={withoutMarkup(hit.excerpt, terms)} terms={terms} />
        </p>
      )}
    </li>
  );
}

function SearchDialog(): ReactNode {
  const { text, scope } = useSearch();
  const current = useCurrentProject();
  const project = scope === "project" ? current?.id : undefined;
  const importing = useImports((imports) => Object.values(imports).some(isRunning));
  const listId = useId();
  const [pointed, setPointed] = useState(0);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["search", text, project, importing],
    queryFn: async () => ({ terms: termsOf(text), ...(await api.history.search({ text, project })) }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const { hits = [], terms = [], more } = data ?? {};
  const active = Math.min(pointed, hits.length - 1);

  function change(changes: Partial<ReturnType<typeof useSearch.getState>>): void {
    useSearch.setState(changes);
    setPointed(0);
  }

  function open({ thread: threadId, turn, item, where }: Hit): void {
    const thread = useOverview.getState().threads.get(threadId);
    if (!thread) return;
    closeDialog();
    openThread(thread);
    if (where !== "title") setMark({ threadId, turn, item, terms, nth: 0, passing: true });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing || hits.length === 0) return;
    if (by) setPointed((active + by + hits.length) % hits.length);
    else if (isSubmitKey(event) && !isPlaceholderData) open(hits[active]!);
    else return;
    event.preventDefault();
  }

  function body(): ReactNode {
    if (error) return <ErrorNote error={error} />;
    if (hits.length > 0) return null;
    if (terms.length > 0)
      return (
        <EmptyState icon={SearchX} title="Nothing was found">
          A title or a message has to hold every word.
        </EmptyState>
      );
    if (text.trim()) return <Loading label="Searching" />;
    return (
      <EmptyState icon={Search} title="Search every thread">
        Titles, prompts and answers, in any language. Part of a word is enough.
      </EmptyState>
    );
  }

  const scopes = [
    { value: "all", label: "All projects" },
    { value: "project", label: "This project" },
  ] as const;
  const count = more ? `The first ${hits.length} hits. Add a word to narrow them.` : plural(hits.length, "hit");
  return (
    <Dialog title="Search" size="lg" onClose={closeDialog}>
      <div className="flex min-w-0 flex-1 flex-col">
        <div className="flex items-center gap-2 px-5 pt-3 pb-1">
          <Input
            role="combobox"
            aria-label="Search every thread"
            aria-controls={listId}
            aria-expanded={hits.length > 0}
            aria-activedescendant={active >= 0 ? `${listId}-${active}` : undefined}
            placeholder="Words, or part of a name"
            maxLength={1000}
            value={text}
            onChange={(event) => change({ text: event.target.value })}
            onFocus={(event) => event.target.select()}
            onKeyDown={onKeyDown}
            className="flex-1"
          />
          {current && (
            <Segmented label="Where" value={scope} options={[...scopes]} onChange={(scope) => change({ scope })} />
          )}
        </div>
        <div className="flex min-h-0 flex-1 flex-col p-2">
          {body()}
          <ul id={listId} role="listbox" aria-label="Hits" hidden={hits.length === 0} className="overflow-y-auto">
            {hits.map((hit, index) => (
              <HitRow
                key={`${hit.thread} ${hit.turn}`}
                id={`${listId}-${index}`}
                hit={hit}
                terms={terms}
                active={index === active}
                onPoint={() => setPointed(index)}
                onOpen={() => open(hit)}
              />
            ))}
          </ul>
        </div>
        <div className="flex gap-4 border-t px-5 py-2 text-xs text-faint">
          <output className="min-w-0 flex-1 truncate">
            {hits.length > 0 && count} {importing && "The import is still bringing more."}
          </output>
          ↑↓ to choose · Enter to open
        </div>
      </div>
    </Dialog>
  );
}

export function openSearch(): void {
  showDialog(<SearchDialog />);
}

export function SearchButton(): ReactNode {
  return (
    <IconButton label={`Search (${keysOf("search")})`} icon={Search} onClick={openSearch} className="-mr-1 ml-auto" />
  );
}
