import { Flag, X } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentStatus } from "#shared/agents.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Select } from "../ui/Select.tsx";

export interface Rival {
  agent: string;
  model: string | null;
}

const mostRivals = 7;

interface RivalsProps {
  /** Those that are ready. */
  agents: AgentStatus[];
  /** The agent of the composer, which runs too. */
  first: string;
  rivals: Rival[];
  onChange(rivals: Rival[]): void;
}

/** Suggests an agent that is not in the race yet. */
export function AddRival({ agents, first, rivals, onChange }: RivalsProps): ReactNode {
  const taken = new Set([first, ...rivals.map(({ agent }) => agent)]);
  const agent = agents.find(({ id }) => !taken.has(id))?.id ?? first;
  return (
    <Button
      size="sm"
      variant="ghost"
      icon={Flag}
      className="ml-auto font-normal"
      disabled={rivals.length >= mostRivals}
      onClick={() => onChange([...rivals, { agent, model: null }])}
    >
      {rivals.length > 0 ? "Add a rival" : "Race"}
    </Button>
  );
}

/** The agents and models that get the same prompt. */
export function Rivals({ agents, rivals, onChange }: RivalsProps): ReactNode {
  if (rivals.length === 0) return null;
  const options = agents.flatMap(({ id: agent, name, models }) =>
    (models.length > 0 ? models : [{ id: null, name: "Default" }]).map((model, index) => ({
      value: JSON.stringify({ agent, model: index === 0 ? null : model.id }),
      label: `${name} · ${model.name}`,
    })),
  );
  return (
    <section aria-label="Rivals" className="flex flex-wrap items-center gap-1.5 rounded-lg border bg-panel px-3 py-2">
      <span className="mr-1 text-sm text-muted">Races against</span>
      {rivals.map((rival, index) => (
        <span key={index} className="flex items-center rounded-md border bg-raised pr-0.5">
          <Select
            label={`Rival ${index + 1}`}
            variant="ghost"
            value={JSON.stringify(rival)}
            options={options}
            onChange={(value) => onChange(rivals.with(index, JSON.parse(value)))}
          />
          <IconButton
            size="sm"
            label={`Remove rival ${index + 1}`}
            icon={X}
            onClick={() => onChange(rivals.toSpliced(index, 1))}
          />
        </span>
      ))}
    </section>
  );
}
