import { useQuery } from "@tanstack/react-query";
import { FolderGit2, GitBranch, ShieldQuestionMark } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { isOffered } from "#shared/agents.ts";
import type { Project, ThreadOptions } from "#shared/threads.ts";
import type { Mode, Prompt } from "#shared/timeline.ts";
import { api, orpc } from "../api/client.ts";
import { reloadAgents, useAgents, useSettings } from "../api/queries.ts";
import { Composer } from "../composer/Composer.tsx";
import { AddRival, type Rival, Rivals } from "../race/Rivals.tsx";
import { ImportOffer } from "../history/Import.tsx";
import { openSettings } from "../settings/store.ts";
import { useHasDraft } from "../state/drafts.ts";
import { openRace, openThread } from "../state/navigation.ts";
import { Button } from "../ui/Button.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { Callout, ErrorNote, Spinner } from "../ui/Feedback.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { Select } from "../ui/Select.tsx";
import { TrustDialog, withPickedFolder } from "./add.tsx";

interface LastChoice {
  agent?: string;
  /** By agent. */
  models: Record<string, Omit<ThreadOptions, "mode">>;
}

const useLastChoice = create<LastChoice>()(persist((): LastChoice => ({ models: {} }), { name: "new-thread" }));

const places = [
  { value: "worktree", label: "New worktree", description: "Its own folder and branch, apart from your checkout" },
  { value: "checkout", label: "In place", description: "Works directly in your checkout" },
];

function TrustNote({ project }: { project: Project }): ReactNode {
  const files = useQuery(orpc.projects.trustFiles.queryOptions({ input: { project: project.id } })).data;
  if (!files?.length) return null;
  const review = (
    <Button size="sm" onClick={() => showDialog(<TrustDialog project={project} files={files} />)}>
      Review
    </Button>
  );
  return (
    <Callout icon={ShieldQuestionMark} action={review}>
      This project's own scripts and agent settings stay off until you trust it.
    </Callout>
  );
}

export function NewThread({ project }: { project: Project }): ReactNode {
  const { data: allAgents, error: agentsError } = useAgents();
  const agents = allAgents?.filter(isOffered);
  const { defaultMode, defaultAgent } = useSettings();
  const last = useLastChoice();
  const [picked, setPicked] = useState(false);
  const [mode, setMode] = useState<Mode>();
  const [base, setBase] = useState<string>();
  const [inPlace, setInPlace] = useState(false);
  const [rivals, setRivals] = useState<Rival[]>([]);
  const branches = useQuery(orpc.projects.branches.queryOptions({ input: { project: project.id } }));

  const wanted = (!picked && defaultAgent) || last.agent;
  const agent = agents?.find(({ id }) => id === wanted) ?? agents?.find(({ ready }) => ready) ?? agents?.[0];
  const remembered = last.models[agent?.id ?? ""];
  const stillOffered = remembered?.model === null || agent?.models.some(({ id }) => id === remembered?.model);
  const options: ThreadOptions = {
    model: null,
    effort: null,
    ...(stillOffered && remembered),
    mode: mode ?? defaultMode,
  };
  const chosenBase = inPlace ? undefined : base;

  const race =
    agent?.ready && !inPlace
      ? { agents: agents!.filter(({ ready }) => ready), first: agent.id, rivals, onChange: setRivals }
      : null;

  const draftKey = `new:${project.id}`;
  const typing = useHasDraft(draftKey);
  const readyAgent = agent?.ready ? agent.id : undefined;
  useEffect(() => {
    // Only a head start: whatever fails here fails again, and is shown, when the prompt is sent.
    if (typing && readyAgent)
      api.threads.prepare({ project: project.id, agent: readyAgent, base: chosenBase, inPlace }).catch(() => {});
  }, [typing, readyAgent, project.id, project.trusted, chosenBase, inPlace]);

  function changeOptions(changes: Partial<ThreadOptions>): void {
    const { model, effort } = { ...options, ...changes };
    if (changes.mode) setMode(changes.mode);
    else if (agent) useLastChoice.setState({ models: { ...last.models, [agent.id]: { model, effort } } });
  }

  async function start(prompt: Prompt): Promise<void> {
    if (!agent) throw new Error("Skein is still looking for agents. Send again in a moment.");
    if (race?.rivals.length) {
      const entrants = [{ agent: agent.id, ...options }, ...rivals.map((rival) => ({ ...rival, mode: options.mode }))];
      const [first] = await api.races.create({ project: project.id, base: chosenBase, prompt, entrants });
      return openRace(first!);
    }
    openThread(
      await api.threads.create({ project: project.id, agent: agent.id, base: chosenBase, inPlace, prompt, options }),
    );
    // The engine has checked the agent, whose models and settings may have changed since an earlier run.
    void reloadAgents();
  }

  const locate = (): void =>
    withPickedFolder(async (path) => {
      await api.projects.relocate({ project: project.id, path });
      await branches.refetch();
    });

  return (
    <div className="flex flex-1 overflow-y-auto">
      <div className="column my-auto flex flex-col gap-3 pt-8 pb-[12vh]">
        <div className="mb-1 flex flex-wrap items-end justify-between gap-3">
          <div className="min-w-0">
            <p className="text-sm text-faint">New thread in</p>
            <h1 className="truncate text-xl font-semibold tracking-tight" title={project.path}>
              {project.name}
            </h1>
          </div>
          {agent && agents && (
            <Segmented
              label="Agent"
              value={agent.id}
              options={agents.map(({ id, name, ready }) => ({
                value: id,
                label: name,
                description: ready ? undefined : "not ready",
              }))}
              onChange={(id) => {
                setPicked(true);
                useLastChoice.setState({ agent: id });
              }}
            />
          )}
          {!agents && !agentsError && (
            <output className="flex h-8 items-center gap-2 text-faint">
              <Spinner />
              Looking for agents
            </output>
          )}
        </div>
        <Composer
          roomy
          draftKey={draftKey}
          projectId={project.id}
          placeholder="Describe a task. Type @ for files and / for commands."
          agent={agent}
          options={options}
          onOptions={changeOptions}
          onSend={start}
        />
        <div className="-mt-1 flex items-center gap-0.5 px-2">
          <Select
            label="Where to work"
            variant="ghost"
            icon={FolderGit2}
            value={inPlace ? "checkout" : "worktree"}
            options={places}
            onChange={(place) => setInPlace(place === "checkout")}
          />
          <span className="text-sm text-faint">{inPlace ? "on" : "from"}</span>
          <Select
            label="Base branch"
            variant="ghost"
            icon={GitBranch}
            disabled={inPlace || !branches.data?.all.length}
            value={chosenBase ?? branches.data?.current ?? "HEAD"}
            options={branches.data?.all.map((name) => ({ value: name, label: name })) ?? []}
            onOpen={branches.refetch}
            onChange={setBase}
          />
          {race && <AddRival {...race} />}
        </div>
        {race && <Rivals {...race} />}
        <ErrorNote error={agentsError} />
        {branches.error && (
          <Callout
            tone="error"
            action={
              <Button size="sm" onClick={locate}>
                Locate repository
              </Button>
            }
          >
            {branches.error.message}
          </Callout>
        )}
        {agent?.problem && (
          <Callout
            tone="warning"
            action={
              <Button size="sm" onClick={() => openSettings("agents")}>
                Set up {agent.name}
              </Button>
            }
          >
            {agent.problem}
          </Callout>
        )}
        {!project.trusted && <TrustNote project={project} />}
        <ImportOffer />
      </div>
    </div>
  );
}
