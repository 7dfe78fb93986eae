import type { ReactNode } from "react";
import { describeCall, shortPath } from "#shared/calls.ts";
import type { ToolCall } from "#shared/timeline.ts";
import { EditDiff } from "../code/EditDiff.tsx";

export function PlainText({ children }: { children: ReactNode }): ReactNode {
  return <pre className="px-3 py-2 text-[12px] leading-4.75 wrap-anywhere whitespace-pre-wrap">{children}</pre>;
}

/** All of a call, uncut: the command, the diff or the arguments. */
export function CallDetails({ call, root }: { call: ToolCall; root: string }): ReactNode {
  switch (call.kind) {
    case "command":
      return (
        <PlainText>
          <span className="text-faint select-none">$ </span>
          {call.command}
        </PlainText>
      );
    case "edit":
      return call.files.map(({ path, hunks }) => (
        <div key={path} className="bg-canvas">
          {(call.files.length > 1 || !hunks) && <PlainText>{shortPath(path, root)}</PlainText>}
          {hunks && <EditDiff path={path} hunks={hunks} />}
        </div>
      ));
    case "subagent":
      return <p className="px-3 py-2 text-sm wrap-anywhere whitespace-pre-wrap">{call.prompt}</p>;
    case "mcp":
    case "other":
      return (
        <dl className="grid grid-cols-[fit-content(40%)_1fr] gap-x-3 gap-y-0.5 px-3 py-2 text-sm wrap-anywhere">
          {call.args.map(({ name, value }, index) => (
            <div key={index} className="contents">
              <dt className="text-faint">{name}</dt>
              <dd className="whitespace-pre-wrap">{value}</dd>
            </div>
          ))}
          {call.args.length === 0 && <div className="text-faint">No arguments</div>}
        </dl>
      );
    default: {
      const { subject, note } = describeCall(call, root);
      return (
        <PlainText>
          {subject} {note}
        </PlainText>
      );
    }
  }
}
