import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ExternalLink, KeyRound, Plus, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type AgentStatus, type ConnectionForm, isOffered } from "#shared/agents.ts";
import { api } from "../api/client.ts";
import { refreshAgents, reloadAgents, useAgents } from "../api/queries.ts";
import { plural } from "../format.ts";
import { Button } from "../ui/Button.tsx";
import { ErrorNote, Loading } from "../ui/Feedback.tsx";
import { ConnectForm } from "./ConnectForm.tsx";

function Connection({ agent, id, label, detail }: { agent: string } & AgentStatus["connections"][number]): ReactNode {
  const remove = useMutation({
    mutationFn: () => api.agents.disconnect({ agent, connection: id }).then(reloadAgents),
  });
  return (
    <li className="flex items-center gap-2 rounded-lg border bg-panel py-1 pr-1 pl-2.5">
      <KeyRound className="text-faint" />
      <span className="truncate font-medium">{label}</span>
      <span className="min-w-0 flex-1 truncate text-sm text-muted">{detail}</span>
      <Button
        size="sm"
        variant="ghost"
        aria-label={`Remove ${label}`}
        busy={remove.isPending}
        onClick={() => remove.mutate()}
      >
        Remove
      </Button>
    </li>
  );
}

function AgentCard({ agent }: { agent: AgentStatus }): ReactNode {
  const [form, setForm] = useState<ConnectionForm>();
  const found = agent.path !== null;
  const unused = agent.connectionForms.filter(
    ({ id, namesProgram }) => (found || namesProgram) && !agent.connections.some((made) => made.id === id),
  );
  const [status, colour] = agent.ready
    ? [`Ready · ${plural(agent.models.length, "model")}`, "text-success"]
    : found
      ? ["Needs setting up", "text-warning"]
      : ["Not found", "text-faint"];
  return (
    <section aria-label={agent.name} className="flex flex-col gap-2.5 px-3.5 py-3">
      <div>
        <div className="flex items-baseline gap-2">
          <h4 className="text-md font-medium">{agent.name}</h4>
          <span className="flex-1 truncate text-sm text-muted">{agent.version}</span>
          <span className={clsx("flex items-center gap-1.5 text-sm font-medium", colour)}>
            <span className="size-1.5 rounded-full bg-current" />
            {status}
          </span>
        </div>
        {agent.path && (
          <p title={agent.path} className="truncate font-mono text-xs text-faint">
            {agent.path}
          </p>
        )}
        {agent.problem && <p className="mt-1 wrap-anywhere whitespace-pre-wrap text-muted">{agent.problem}</p>}
        {!found && unused.length === 0 && (
          <a
            href={agent.homepage}
            target="_blank"
            rel="noreferrer"
            className="mt-1 inline-flex items-center gap-1 font-medium text-accent hover:underline"
          >
            Get {agent.name}
            <ExternalLink />
          </a>
        )}
      </div>
      {agent.connections.length > 0 && (
        <ul className="flex flex-col gap-1.5">
          {agent.connections.map((connection) => (
            <Connection key={connection.id} agent={agent.id} {...connection} />
          ))}
        </ul>
      )}
      {form && <ConnectForm agent={agent.id} form={form} onClose={() => setForm(undefined)} />}
      {!form && (
        <div className="flex flex-wrap gap-1.5 empty:hidden">
          {unused.map((offered) => (
            <Button key={offered.id} size="sm" icon={Plus} onClick={() => setForm(offered)}>
              {offered.label}
            </Button>
          ))}
        </div>
      )}
    </section>
  );
}

export function AgentList(): ReactNode {
  const agents = useAgents();
  // The statuses can be from an earlier run, so showing the list checks them.
  const check = useQuery({ queryKey: ["agent-check"], queryFn: () => refreshAgents().then(() => null) });
  const others = agents.data?.filter((agent) => !isOffered(agent)) ?? [];
  return (
    <section aria-label="Agents">
      <div className="mb-1 flex items-center justify-between">
        <h3 className="text-sm font-medium text-muted">Agents on this computer</h3>
        <Button size="sm" variant="ghost" icon={RefreshCw} busy={check.isFetching} onClick={() => check.refetch()}>
          Check again
        </Button>
      </div>
      <ErrorNote error={agents.error ?? check.error} />
      {!agents.error && (
        <div className="divide-y rounded-lg border">
          {agents.isPending && <Loading label="Looking for agents" />}
          {agents.data?.filter(isOffered).map((agent) => (
            <AgentCard key={agent.id} agent={agent} />
          ))}
          {others.length > 0 && (
            <details>
              <summary className="px-3.5 py-2.5 text-muted marker:text-faint">
                Not installed: {others.map(({ name }) => name).join(", ")}
              </summary>
              <div className="divide-y border-t">
                {others.map((agent) => (
                  <AgentCard key={agent.id} agent={agent} />
                ))}
              </div>
            </details>
          )}
        </div>
      )}
    </section>
  );
}
