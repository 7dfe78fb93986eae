import { Brain, ClipboardList, Hand, Pencil, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { type AgentStatus, chosenModel } from "#shared/agents.ts";
import type { ThreadOptions } from "#shared/threads.ts";
import { perform } from "../api/client.ts";
import { refreshAgents } from "../api/queries.ts";
import { modeOptions } from "../format.ts";
import { Select } from "../ui/Select.tsx";

const modeIcons = { ask: Hand, edit: Pencil, plan: ClipboardList, full: ShieldOff };

export interface OptionPickersProps {
  agent: AgentStatus | undefined;
  options: ThreadOptions;
  onOptions(changes: Partial<ThreadOptions>): void;
}

export function OptionPickers({ agent, options, onOptions }: OptionPickersProps): ReactNode {
  const model = chosenModel(agent, options);
  const efforts =
    model?.efforts.map((value) => ({ value, label: value.charAt(0).toUpperCase() + value.slice(1) })) ?? [];
  return (
    <>
      {agent && agent.models.length > 0 && (
        <Select
          label="Model"
          variant="ghost"
          value={model?.id ?? options.model ?? ""}
          options={agent.models.map(({ id, name, group }) => ({ value: id, label: name, group }))}
          onOpen={() => perform(() => refreshAgents([agent.id]))}
          onChange={(id) => {
            const keepsEffort = agent.models.some(
              (next) => next.id === id && next.efforts.includes(options.effort ?? ""),
            );
            onOptions({ model: id, effort: keepsEffort ? options.effort : null });
          }}
        />
      )}
      {efforts.length > 0 && (
        <Select
          label="Thinking level"
          variant="ghost"
          icon={Brain}
          className="shrink-0 @max-lg:[&>span]:sr-only"
          value={options.effort ?? model?.defaultEffort ?? ""}
          options={model?.defaultEffort ? efforts : [{ value: "", label: "Default" }, ...efforts]}
          onChange={(effort) => onOptions({ effort: effort || null })}
        />
      )}
      <Select
        label="Mode"
        className="shrink-0"
        variant="ghost"
        icon={modeIcons[options.mode]}
        value={options.mode}
        options={modeOptions}
        onChange={(mode) => onOptions({ mode })}
      />
    </>
  );
}
