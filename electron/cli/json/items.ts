import type {
  AnswerJson,
  ItemJson,
  PromptJson,
  RequestJson,
  ToolCallJson,
  ToolResultJson,
} from "#shared/json/items.ts";
import type { Argument, Item, Prompt, Request, RequestItem, ToolCall, ToolItem } from "#shared/timeline.ts";

export function toPromptJson({ text, images }: Prompt): PromptJson {
  return { text, images: images.map(({ id, name, mime }) => ({ id, name, mime })) };
}

export function toToolResultJson({
  status,
  output,
  exitCode,
  durationMs,
}: Omit<ToolItem, "kind" | "call">): ToolResultJson {
  return { status, output, exitCode, durationMs };
}

function toArgumentJson({ name, value }: Argument): { name: string; value: string } {
  return { name, value };
}

function toToolCallJson(call: ToolCall): ToolCallJson {
  switch (call.kind) {
    case "read":
      return { kind: "read", path: call.path, fromLine: call.fromLine, toLine: call.toLine };
    case "edit":
      return { kind: "edit", files: call.files.map(({ path, hunks }) => ({ path, hunks })) };
    case "command":
      return { kind: "command", command: call.command, description: call.description };
    case "search":
      return { kind: "search", pattern: call.pattern, path: call.path };
    case "fetch":
      return { kind: "fetch", target: call.target };
    case "mcp":
      return { kind: "mcp", server: call.server, tool: call.tool, args: call.args.map(toArgumentJson) };
    case "subagent":
      return { kind: "subagent", description: call.description, prompt: call.prompt };
    case "other":
      return { kind: "other", name: call.name, args: call.args.map(toArgumentJson) };
  }
}

function toRequestJson(request: Request): RequestJson {
  switch (request.kind) {
    case "approval":
      return { kind: "approval", call: toToolCallJson(request.call), grant: request.grant };
    case "questions":
      return {
        kind: "questions",
        questions: request.questions.map(({ text, header, multiSelect, options }) => ({
          text,
          header,
          multiSelect,
          options: options.map(({ label, description }) => ({ label, description })),
        })),
      };
    case "plan":
      return { kind: "plan", markdown: request.markdown };
  }
}

function toAnswerJson(answer: NonNullable<RequestItem["answer"]>): AnswerJson {
  switch (answer.kind) {
    case "allow":
      return { kind: "allow", always: answer.always, note: answer.note };
    case "deny":
      return { kind: "deny", reason: answer.reason };
    case "answers":
      return { kind: "answers", answers: answer.answers };
    case "withdrawn":
      return { kind: "withdrawn" };
  }
}

export function toItemJson(item: Item): ItemJson {
  const ids = { id: item.id, parentId: item.parentId };
  switch (item.kind) {
    case "text":
    case "reasoning":
      return { ...ids, kind: item.kind, text: item.text };
    case "steer":
      return { ...ids, kind: "steer", prompt: toPromptJson(item.prompt) };
    case "tool":
      return { ...ids, kind: "tool", call: toToolCallJson(item.call), ...toToolResultJson(item) };
    case "request": {
      const answer = item.answer && toAnswerJson(item.answer);
      return { ...ids, kind: "request", request: toRequestJson(item.request), answer };
    }
    case "compaction": {
      const { status, tokensBefore, tokensAfter } = item;
      return { ...ids, kind: "compaction", status, tokensBefore, tokensAfter };
    }
    case "retry": {
      const { attempt, maxAttempts, reason, httpStatus } = item;
      return { ...ids, kind: "retry", attempt, maxAttempts, reason, httpStatus };
    }
    case "notice":
      return { ...ids, kind: "notice", level: item.level, text: item.text };
  }
}
