import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ConnectionForm } from "#shared/agents.ts";
import { api } from "../api/client.ts";
import { reloadAgents } from "../api/queries.ts";
import { Markdown } from "../markdown/Markdown.tsx";
import { Button } from "../ui/Button.tsx";
import { ErrorNote } from "../ui/Feedback.tsx";
import { Input } from "../ui/Input.tsx";

interface ConnectFormProps {
  agent: string;
  form: ConnectionForm;
  onClose(): void;
}

/** The fields are uncontrolled and the request is not cached, so that a key leaves the page with the form. */
export function ConnectForm({ agent, form, onClose }: ConnectFormProps): ReactNode {
  const save = useMutation({
    mutationFn: (values: Record<string, string>) =>
      api.agents.connect({ agent, form: form.id, values }).then(reloadAgents),
    onSuccess: onClose,
    gcTime: 0,
    meta: { inline: true },
  });
  return (
    <form
      aria-label={form.label}
      className="flex flex-col gap-2.5 rounded-lg border bg-panel p-3"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      <div>
        <h5 className="font-medium">{form.label}</h5>
        <Markdown text={form.help} className="text-sm text-muted" />
      </div>
      {form.fields.map(({ name, label, secret, optional, placeholder }, index) => (
        <label key={name} className="flex flex-col gap-1">
          <span className="text-sm font-medium">
            {label}
            {optional && <span className="font-normal text-faint"> (optional)</span>}
          </span>
          <Input
            name={name}
            type={secret ? "password" : "text"}
            required={!optional}
            placeholder={placeholder}
            autoFocus={index === 0}
            autoComplete="off"
            spellCheck={false}
          />
        </label>
      ))}
      <ErrorNote error={save.error} />
      <div className="flex justify-end gap-2">
        <Button disabled={save.isPending} onClick={onClose}>
          Cancel
        </Button>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      </div>
    </form>
  );
}
