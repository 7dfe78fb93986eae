import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { HistorySource, ImportStatus } from "#shared/api/history.ts";
import { api, orpc, perform } from "../api/client.ts";
import { useAgent } from "../api/queries.ts";
import { plural } from "../format.ts";
import { Group, Row } from "../settings/layout.tsx";
import { openSettings } from "../settings/store.ts";
import { useOverview } from "../state/overview.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Callout, ErrorNote, Loading } from "../ui/Feedback.tsx";
import { describeImport, isRunning, sourcesQuery, useImports } from "./imports.ts";

function Progress({ status: { done, total } }: { status: ImportStatus }): ReactNode {
  return (
    <progress
      aria-label="Import"
      value={done}
      max={total || 1}
      className="h-1 w-full overflow-hidden rounded-full [&::-webkit-progress-bar]:bg-active [&::-webkit-progress-value]:bg-accent-fill"
    />
  );
}

function CancelButton({ agent, size }: { agent: string; size?: "sm" }): ReactNode {
  const cancel = useMutation(orpc.history.cancel.mutationOptions());
  return (
    <Button size={size} busy={cancel.isPending} onClick={() => cancel.mutate({ agent })}>
      Cancel
    </Button>
  );
}

const countProblems = ({ problems, moreProblems }: ImportStatus): string =>
  plural(problems.length + moreProblems, "problem");

function Problems({ status }: { status: ImportStatus }): ReactNode {
  const { stage, problems, moreProblems } = status;
  if (stage === "failed") return <Callout tone="error">{problems.at(-1)}</Callout>;
  if (problems.length === 0) return null;
  return (
    <section aria-label="Problems" className="rounded-lg border border-warning/25 bg-warning/6 text-sm">
      <h4 className="flex items-center gap-2 px-3 pt-2 font-medium">
        <TriangleAlert className="text-warning" />
        {countProblems(status)}
      </h4>
      <ul tabIndex={0} className="max-h-44 space-y-1 overflow-y-auto pt-1 pr-3 pb-2 pl-8.5 wrap-anywhere text-muted">
        {problems.map((problem, index) => (
          <li key={index}>{problem}</li>
        ))}
        {moreProblems > 0 && <li>And {moreProblems.toLocaleString("en")} more.</li>}
      </ul>
    </section>
  );
}

function SourceRow({ source: { agent, name, fresh, problem } }: { source: HistorySource }): ReactNode {
  const status = useImports((imports) => imports[agent]);
  if (status && isRunning(status)) {
    return (
      <Row title={name} help={describeImport(status)} control={<CancelButton agent={agent} />}>
        <Progress status={status} />
      </Row>
    );
  }
  const waiting = fresh > 0 ? `${plural(fresh, "session")} to import.` : !status && "No new sessions.";
  const button = (
    <Button
      icon={Download}
      aria-label={`Import from ${name}`}
      onClick={() => perform(() => api.history.import({ agent }))}
    >
      Import
    </Button>
  );
  const help = [status && describeImport(status), !problem && waiting].filter(Boolean).join(" ");
  return (
    <Row title={name} help={help} control={button}>
      {status ? <Problems status={status} /> : problem && <Callout tone="error">{problem}</Callout>}
    </Row>
  );
}

function Sources({ title, sources }: { title: string; sources: HistorySource[] }): ReactNode {
  return (
    <div>
      <Group title={title}>
        {sources.map((source) => (
          <SourceRow key={source.agent} source={source} />
        ))}
      </Group>
      <p className="mt-2 text-sm text-faint">
        Sessions become threads to search and continue. The originals stay as they are.
      </p>
    </div>
  );
}

export function ImportSettings(): ReactNode {
  const { data, error } = useQuery(sourcesQuery);
  if (error) return <ErrorNote error={error} />;
  return data ? <Sources title="Import" sources={data} /> : <Loading label="Looking for sessions" />;
}

/** Shows until there is a thread, and only if there is something to import. */
export function ImportOffer(): ReactNode {
  const isNew = useOverview(({ threads }) => threads.size === 0);
  const sources = useQuery({ ...sourcesQuery, enabled: isNew, staleTime: 60_000 }).data?.filter(({ fresh }) => fresh);
  return isNew && sources?.[0] && <Sources title="Bring your history" sources={sources} />;
}

function ImportCard({ status }: { status: ImportStatus }): ReactNode {
  const name = useAgent(status.agent)?.name ?? status.agent;
  const running = isRunning(status);
  // An import that ended before the window opened is old news.
  const [shown, setShown] = useState(running);
  if (running && !shown) setShown(true);
  if (!shown) return null;
  return (
    <section aria-label={`${name} import`} className="mx-3 mt-2 flex flex-col gap-2 rounded-lg border bg-raised p-2.5">
      <div className="flex items-start gap-2 text-sm">
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-medium">{name} history</h3>
          <p className="text-muted tabular-nums">{describeImport(status)}</p>
        </div>
        {running ? (
          <CancelButton size="sm" agent={status.agent} />
        ) : (
          <IconButton size="sm" label="Dismiss" icon={X} onClick={() => setShown(false)} />
        )}
      </div>
      {running && <Progress status={status} />}
      {!running && (
        <div className="flex flex-wrap gap-1.5">
          <Button
            size="sm"
            icon={status.problems[0] ? TriangleAlert : undefined}
            onClick={() => openSettings("history")}
          >
            {status.problems[0] ? countProblems(status) : "Import more"}
          </Button>
        </div>
      )}
    </section>
  );
}

/** For the sidebar, which stays in view when the first threads replace the offer. */
export function ImportCards(): ReactNode {
  return Object.values(useImports()).map((status) => <ImportCard key={status.agent} status={status} />);
}
