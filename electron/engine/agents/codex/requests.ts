import { z } from "zod";
import type { Answer, Request, ToolCall } from "#shared/timeline.ts";
import { toArguments } from "../tool-calls.ts";
import { commandCall } from "./commands.ts";

export interface Asker {
  cwd: string;
  /** The call of a row that Codex has announced. */
  callOf(itemId: string): ToolCall | undefined;
  ask(request: Request): Promise<Answer>;
}

const approval = z.object({
  itemId: z.string(),
  kind: z.string().default("command"),
  command: z.string().nullish(),
  cwd: z.string().nullish(),
  reason: z.string().nullish(),
});

const questions = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      header: z.string(),
      question: z.string(),
      options: z.array(z.object({ label: z.string(), description: z.string() })).nullish(),
    }),
  ),
});

const mcpApproval = z.object({
  serverName: z.string(),
  _meta: z.object({ codex_approval_kind: z.literal("mcp_tool_call"), tool_name: z.string(), tool_params: z.unknown() }),
});

/** Answers one of Codex's requests, never with more than "this once". */
export async function answerRequest(method: string, params: unknown, asker: Asker): Promise<object | undefined> {
  const allows = async (call: ToolCall | undefined): Promise<boolean> =>
    call !== undefined && (await asker.ask({ kind: "approval", call })).kind === "allow";
  switch (method) {
    case "item/commandExecution/requestApproval":
      return { decision: (await allows(askedCommand(approval.parse(params), asker.cwd))) ? "accept" : "decline" };
    case "item/fileChange/requestApproval":
      return { decision: (await allows(asker.callOf(approval.parse(params).itemId))) ? "accept" : "decline" };
    case "item/permissions/requestApproval":
      // They would last beyond one call. Without them the model asks for each command.
      return { permissions: {}, scope: "turn" };
    case "mcpServer/elicitation/request": {
      const { data } = mcpApproval.safeParse(params);
      const args = toArguments(data?._meta.tool_params ?? {});
      const allowed = await allows(data && { kind: "mcp", server: data.serverName, tool: data._meta.tool_name, args });
      return { action: allowed ? "accept" : "decline", content: allowed ? {} : null };
    }
    case "item/tool/requestUserInput":
      return { answers: await askQuestions(questions.parse(params).questions, asker) };
    default:
      return undefined;
  }
}

function askedCommand({ kind, command, cwd, reason }: z.infer<typeof approval>, home: string): ToolCall {
  if (!command) return { kind: "other", name: "Extra access", args: toArguments({ reason }) };
  // Such as input for a command that already runs.
  if (kind !== "command") return { kind: "command", command, description: reason ?? undefined };
  const call = commandCall(command, cwd ?? home, home);
  return call.kind === "command" ? { ...call, description: reason ?? undefined } : call;
}

async function askQuestions(asked: z.infer<typeof questions>["questions"], { ask }: Asker): Promise<object> {
  const answer = await ask({
    kind: "questions",
    questions: asked.map(({ header, question, options }) => ({
      text: question,
      header,
      multiSelect: false,
      options: options ?? [],
    })),
  });
  if (answer.kind !== "answers") return {};
  return Object.fromEntries(asked.map(({ id }, index) => [id, { answers: answer.answers[index] }]));
}
