import { clsx } from "clsx";
import type { ReactNode } from "react";
import { describeCall } from "#shared/calls.ts";
import type { ToolItem } from "#shared/timeline.ts";
import { formatDuration } from "../format.ts";
import { DiffStat } from "../ui/FileLine.tsx";
import { CallDetails, PlainText } from "./CallDetails.tsx";
import { type Disclosure, Line } from "./Line.tsx";
import { countLines, toolIcons } from "./tools.ts";

const tailLines = 3;
const endings = { failed: "Failed", denied: "Denied", stopped: "Stopped", running: "", done: "" };

export function ToolRow({ tool, root, ...disclosure }: { tool: ToolItem; root: string } & Disclosure): ReactNode {
  const { call, status, exitCode, durationMs } = tool;
  const { verb, subject, note } = describeCall(call, root);
  const failed = status === "failed";
  const output = tool.output.trimEnd();
  const ending = exitCode !== undefined && (failed || status === "done") ? `exit ${exitCode}` : endings[status];
  // An edit's diff says more than the agent's "file updated".
  const showsOutput = output !== "" && (call.kind !== "edit" || failed);
  const tail = showsOutput && (failed || (call.kind === "command" && status !== "denied"));
  return (
    <>
      <Line icon={toolIcons[call.kind]} busy={status === "running"} {...disclosure}>
        <span className="shrink-0 font-medium">{verb}</span>{" "}
        {subject && (
          <span className={clsx("truncate font-mono text-[12px]", status !== "denied" && "text-ink")}>{subject}</span>
        )}{" "}
        {note && <span className="truncate text-faint">{note}</span>}
        {call.kind === "edit" && status === "done" && (
          <DiffStat files={call.files.map((file) => countLines(file.hunks))} />
        )}
        {ending && (
          <span
            className={clsx(
              "shrink-0 text-xs",
              failed ? "text-danger" : status === "done" ? "text-faint" : "text-warning",
            )}
          >
            {ending}
          </span>
        )}{" "}
        {durationMs !== undefined && status !== "denied" && (call.kind === "command" || durationMs >= 1000) && (
          <span className="shrink-0 text-xs text-faint">{formatDuration(durationMs)}</span>
        )}
      </Line>
      {disclosure.open ? (
        <div className="mt-0.5 mb-1.5 ml-5.5 max-h-96 divide-y overflow-y-auto rounded-lg border bg-panel">
          <CallDetails call={call} root={root} />
          {showsOutput && (
            <div className="text-muted">
              <PlainText>{output}</PlainText>
            </div>
          )}
        </div>
      ) : (
        tail && (
          <pre className="mb-1 ml-1.5 truncate border-l pl-3.75 text-xs leading-4.5 whitespace-pre text-faint">
            {output.split("\n").slice(-tailLines).join("\n")}
          </pre>
        )
      )}
    </>
  );
}
