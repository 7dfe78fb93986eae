import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { api, orpc, perform } from "../api/client.ts";
import { useAgent, useSettings } from "../api/queries.ts";
import { useHasDraft } from "../state/drafts.ts";
import { useThreadView } from "../state/threads.ts";
import { IconButton } from "../ui/Button.tsx";
import { type Option, Select } from "../ui/Select.tsx";
import { Composer } from "./Composer.tsx";
import { ContextMeter } from "./ContextMeter.tsx";

type FollowUp = "queue" | "steer";

const followUps: Option<FollowUp>[] = [
  { value: "queue", label: "Queue", description: "Sends it when this turn ends" },
  { value: "steer", label: "Steer", description: "Adds it to the running turn" },
];
const placeholders = { queue: "Queue a message for the next turn", steer: "Steer the running turn" };

export function ThreadComposer({ thread }: { thread: ThreadSummary }): ReactNode {
  const { id } = thread;
  const agent = useAgent(thread.agent);
  const setting = useSettings().followUp;
  const commands = useThreadView(id, ({ state }) => state.commands);
  const missing = useThreadView(id, ({ state }) => state.missing);
  const [chosen, setChosen] = useState<FollowUp>();
  const stop = useMutation(orpc.threads.stop.mutationOptions());
  const busy = thread.status !== "idle";
  const canSteer = agent?.capabilities.steer;
  const followUp = (canSteer && (chosen ?? (setting === "agent" ? agent.followUp : setting))) || "queue";

  const typing = useHasDraft(id);
  useEffect(() => {
    // Only a head start: whatever fails here fails again, and is shown, when the prompt is sent.
    if (typing) api.threads.wake({ thread: id }).catch(() => {});
  }, [typing, id]);

  const stopButton = busy && (
    <IconButton
      label="Stop"
      variant="secondary"
      icon={Square}
      className="ml-1 [&_.lucide-square]:size-3 [&_.lucide-square]:fill-current"
      busy={stop.isPending}
      onClick={() => stop.mutate({ thread: id })}
    />
  );
  return (
    <Composer
      // A refusal for a missing folder goes once the folder is back.
      key={missing ?? "present"}
      draftKey={id}
      projectId={thread.projectId}
      threadId={id}
      commands={commands}
      placeholder={busy ? placeholders[followUp] : `Message ${agent?.name ?? "the agent"}`}
      agent={agent}
      options={thread}
      onOptions={(changes) => perform(() => api.threads.update({ thread: id, ...changes }))}
      onSend={(prompt) => api.threads.send({ thread: id, prompt, followUp })}
      stopButton={stopButton}
    >
      {busy && canSteer && (
        <Select
          label="During a turn"
          className="shrink-0"
          variant="ghost"
          value={followUp}
          options={followUps}
          onChange={setChosen}
        />
      )}
      <ContextMeter thread={thread} />
    </Composer>
  );
}
