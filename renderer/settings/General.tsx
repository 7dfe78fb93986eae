import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isOffered } from "#shared/agents.ts";
import { type Settings, settingRanges } from "#shared/settings.ts";
import { orpc, perform } from "../api/client.ts";
import { updateSettings, useAgents, useSettings } from "../api/queries.ts";
import { modeOptions } from "../format.ts";
import { Button } from "../ui/Button.tsx";
import { Input, isSubmitKey } from "../ui/Input.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { type Option, Select } from "../ui/Select.tsx";
import { Switch } from "../ui/Switch.tsx";
import { Group, Row } from "./layout.tsx";

const themes: Option<Settings["theme"]>[] = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

const followUps: Option<Settings["followUp"]>[] = [
  { value: "agent", label: "As the agent does", description: "Follows the agent's own setting, or else queues" },
  { value: "queue", label: "Queue", description: "Waits for the turn to end" },
  { value: "steer", label: "Steer", description: "Joins the running turn" },
];

function change(changes: Partial<Settings>): void {
  perform(() => updateSettings(changes));
}

interface NumberRowProps {
  name: keyof typeof settingRanges;
  title: string;
  help: string;
  unit: string;
}

/** Saves on Enter and on leaving the field. */
function NumberRow({ name, title, help, unit }: NumberRowProps): ReactNode {
  const saved = useSettings()[name];
  function save(field: HTMLInputElement): void {
    if (field.reportValidity() && field.valueAsNumber !== saved) change({ [name]: field.valueAsNumber });
  }
  const control = (
    <>
      <Input
        type="number"
        step="any"
        required
        aria-label={title}
        {...settingRanges[name]}
        defaultValue={saved}
        onKeyDown={(event) => isSubmitKey(event) && save(event.currentTarget)}
        onBlur={({ currentTarget: field }) => (field.validity.valid ? save(field) : (field.valueAsNumber = saved))}
        className="w-24 tabular-nums invalid:border-danger invalid:outline-danger"
      />
      <span className="w-14 text-muted">{unit}</span>
    </>
  );
  return <Row title={title} help={help} control={control} />;
}

function EditorRow(): ReactNode {
  const { editor } = useSettings();
  const { data: found } = useQuery(orpc.editor.find.queryOptions({ queryKey: ["editor", editor], gcTime: 0 }));
  const save = ({ value }: HTMLInputElement): void => void (value.trim() !== editor && change({ editor: value }));
  const missing = editor ? "That program was not found." : "No editor was found. Enter a program's name or path.";
  const control = (
    <Input
      aria-label="Editor"
      placeholder="Automatic"
      defaultValue={editor}
      onKeyDown={(event) => isSubmitKey(event) && save(event.currentTarget)}
      onBlur={(event) => save(event.currentTarget)}
      className="w-40"
    />
  );
  return <Row title="Editor" help={found === null ? missing : `Files open in ${found ?? "…"}`} control={control} />;
}

export function General(): ReactNode {
  const settings = useSettings();
  const agents = useAgents().data?.filter(isOffered) ?? [];
  const info = useQuery(orpc.app.info.queryOptions()).data;
  return (
    <>
      <Group title="Desktop">
        <Row
          title="Theme"
          control={
            <Segmented label="Theme" value={settings.theme} options={themes} onChange={(theme) => change({ theme })} />
          }
        />
        <Row
          title="Notifications"
          help="When a thread finishes, fails or waits for you while Skein is not in front."
          control={
            <Switch
              label="Notifications"
              checked={settings.notifications}
              onChange={(notifications) => change({ notifications })}
            />
          }
        />
        <EditorRow />
      </Group>
      <Group title="Threads">
        <Row
          title="Default agent"
          help="The one that a new thread offers first."
          control={
            <Select
              label="Default agent"
              value={settings.defaultAgent || "last"}
              options={[
                { value: "last", label: "The last one used" },
                ...agents.map(({ id, name }) => ({ value: id, label: name })),
              ]}
              onChange={(id) => change({ defaultAgent: id === "last" ? "" : id })}
              className="w-40"
            />
          }
        />
        <Row
          title="Default mode"
          help="What the agent of a new thread may do without asking."
          control={
            <Select
              label="Default mode"
              value={settings.defaultMode}
              options={modeOptions}
              onChange={(defaultMode) => change({ defaultMode })}
              className="w-40"
            />
          }
        />
        <Row
          title="Follow-up messages"
          help="What a message does when you send it during a turn."
          control={
            <Select
              label="Follow-up messages"
              value={settings.followUp}
              options={followUps}
              onChange={(followUp) => change({ followUp })}
              className="w-40"
            />
          }
        />
        <NumberRow
          name="silenceSeconds"
          title="Silence notice"
          help="Offers to stop a turn that has said nothing for this long."
          unit="seconds"
        />
        <NumberRow
          name="maxFileMegabytes"
          title="Largest file in a checkpoint"
          help="A larger file is named on its turn, and restores leave it alone."
          unit="MB"
        />
      </Group>
      <Group title="Updates">
        <Row
          title="Check for updates"
          help="A downloaded release asks once a day whether there is a newer one. It sends nothing about you."
          control={
            <Switch
              label="Check for updates"
              checked={settings.checkForUpdates}
              onChange={(checkForUpdates) => change({ checkForUpdates })}
            />
          }
        />
      </Group>
      <Group title="Bug reports">
        <Row
          title="Protocol log"
          help="Records what Skein and the agents say to each other. Keys are removed; your prompts and code are not."
          control={
            <>
              <Button disabled={!info} onClick={() => info && window.desktop.revealPath(info.logFolder)}>
                Show logs
              </Button>
              <Switch
                label="Protocol log"
                checked={settings.protocolLog}
                onChange={(protocolLog) => change({ protocolLog })}
              />
            </>
          }
        />
      </Group>
      {info && (
        <p className="text-xs wrap-anywhere text-faint">
          Skein {info.version} keeps its data in {info.home}
        </p>
      )}
    </>
  );
}
