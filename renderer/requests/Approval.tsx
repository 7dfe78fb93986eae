import type { ReactNode } from "react";
import { describeCall } from "#shared/calls.ts";
import type { ToolCall } from "#shared/timeline.ts";
import { changeDraft, useDraft } from "../state/drafts.ts";
import { CallDetails } from "../timeline/CallDetails.tsx";
import { Button } from "../ui/Button.tsx";
import { Input } from "../ui/Input.tsx";
import { type Answering, RequestCard } from "./RequestCard.tsx";

/** Leaves out whatever the details show. */
function question(call: ToolCall, root: string): string {
  switch (call.kind) {
    case "command":
      return "Run this command?";
    case "edit":
      return call.files.length === 1 && call.files[0]!.hunks
        ? `Edit ${describeCall(call, root).subject}?`
        : "Make this edit?";
    case "read":
      return "Read this file?";
    case "search":
      return "Make this search?";
    case "fetch":
      return "Fetch this from the web?";
    case "mcp":
      return `Use ${call.tool} from ${call.server}?`;
    case "subagent":
      return "Start a subagent?";
    case "other":
      return `Use ${call.name}?`;
  }
}

interface ApprovalProps extends Answering {
  call: ToolCall;
  grant?: string;
  root: string;
}

export function Approval({ call, grant, root, draftKey, onAnswer, ...card }: ApprovalProps): ReactNode {
  const reason = useDraft(draftKey).text;
  const purpose = call.kind === "command" && call.description;
  return (
    <RequestCard
      {...card}
      label="Approval"
      title={
        <>
          {question(call, root)} {purpose && <span className="font-normal text-faint">{purpose}</span>}
        </>
      }
      onSubmit={() => onAnswer({ kind: "deny", reason: reason.trim() || undefined })}
      footer={
        <>
          <Input
            aria-label="Reason for denying"
            placeholder="Reason to deny (optional)"
            className="flex-1 basis-40"
            value={reason}
            onChange={({ target }) => changeDraft(draftKey, () => ({ text: target.value }))}
          />
          <Button type="submit">Deny</Button>
          {grant && <Button onClick={() => onAnswer({ kind: "allow", always: true })}>Always allow</Button>}
          <Button variant="primary" onClick={() => onAnswer({ kind: "allow" })}>
            Allow once
          </Button>
        </>
      }
    >
      <div className="mx-3 max-h-72 min-h-9 divide-y overflow-y-auto rounded-lg border bg-panel">
        <CallDetails call={call} root={root} />
      </div>
      {grant && (
        <p className="shrink-0 px-3 pt-2 text-xs wrap-anywhere text-faint">
          Always allow grants:{" "}
          {call.kind === "command" ? grant.replace(` ${call.command}`, " this exact command") : grant}
        </p>
      )}
    </RequestCard>
  );
}
