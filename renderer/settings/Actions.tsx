import { Plus, Trash } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ProjectAction } from "#shared/settings.ts";
import type { Project } from "#shared/threads.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Input, isSubmitKey } from "../ui/Input.tsx";
import { Row } from "./layout.tsx";
import { useSaveProjectFile } from "./project-file.ts";

/** Leaving a field saves the list. A command without a name is its own name, so nothing typed is lost. */
export function Actions({ project, saved }: { project: Project; saved: ProjectAction[] }): ReactNode {
  const [draft, setDraft] = useState<ProjectAction[]>();
  const actions = draft ?? saved;
  const save = useSaveProjectFile(project.id);

  function store(next: ProjectAction[]): void {
    const whole = next
      .filter(({ command }) => command.trim())
      .map(({ name, command }) => ({ name: name.trim() || command.trim(), command: command.trim() }));
    if (next !== saved && (save.isPending || JSON.stringify(whole) !== JSON.stringify(saved)))
      save.mutate({ actions: whole });
  }

  function remove(index: number): void {
    const rest = actions.toSpliced(index, 1);
    setDraft(rest);
    store(rest);
  }

  const field = (index: number, key: keyof ProjectAction, placeholder: string, className: string): ReactNode => (
    <Input
      aria-label={`Action ${index + 1} ${key}`}
      autoFocus={key === "name" && !actions[index]!.name && !actions[index]!.command}
      value={actions[index]![key]}
      placeholder={placeholder}
      onChange={(event) => setDraft(actions.with(index, { ...actions[index]!, [key]: event.target.value }))}
      onKeyDown={(event) => isSubmitKey(event) && store(actions)}
      onBlur={() => store(actions)}
      className={className}
    />
  );
  const add = (
    // A field that is left saves and says so, which would move the button away in mid-click.
    <Button
      icon={Plus}
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => setDraft([...actions, { name: "", command: "" }])}
    >
      Add action
    </Button>
  );
  return (
    <Row title="Actions" help="Each is a button above the thread, and runs in a terminal there." control={add}>
      {actions.map((_, index) => (
        <div key={index} className="flex gap-1.5">
          {field(index, "name", "dev", "w-28")}
          {field(index, "command", "npm run dev -- --port $SKEIN_PORT", "flex-1 font-mono text-sm")}
          <IconButton label={`Remove action ${index + 1}`} icon={Trash} onClick={() => remove(index)} />
        </div>
      ))}
      {save.isSuccess && <output className="-mt-1 text-sm text-muted">Saved in skein.json.</output>}
    </Row>
  );
}
