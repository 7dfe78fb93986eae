import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { type ModelRequest, pieces, type Step } from "./script.ts";

// The Anthropic Messages format, which both Claude Code and ZCode speak.

function flatten(content): string {
  if (typeof content === "string") return content;
  return (content ?? []).map((block) => block.text ?? flatten(block.content ?? JSON.stringify(block))).join("\n");
}

function purposeOf(body, last: string): ModelRequest["purpose"] {
  if (last.includes("<summary>") && /text only|do not call any tools/i.test(last)) return "compaction";
  if (body.tools?.length) return "turn";
  return /title/i.test(flatten(body.system) + JSON.stringify(body.output_config ?? "")) ? "title" : "text";
}

export function parseAnthropic(body) {
  const messages = body.messages.map(({ role, content }) => ({ role, text: flatten(content) }));
  return { messages, purpose: purposeOf(body, messages.findLast(({ role }) => role === "user")?.text ?? "") };
}

function toolUse(step: Step) {
  switch (step.type) {
    case "read":
      return { name: "Read", input: { file_path: step.path, offset: step.fromLine, limit: step.lines } };
    case "write":
      return { name: "Write", input: { file_path: step.path, content: step.content } };
    case "edit":
      return { name: "Edit", input: { file_path: step.path, old_string: step.from, new_string: step.to } };
    case "bash":
      return { name: "Bash", input: { command: step.command } };
    case "tool":
      return step;
  }
}

export async function answerAnthropic(request: ModelRequest, steps: Step[], response: ServerResponse) {
  const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model: request.model };
  const usage = { input_tokens: steps.find((step) => step.type === "weigh")?.inputTokens ?? 1200, output_tokens: 40 };
  const hungUp = new Promise((resolve) => response.once("close", resolve));
  if (!request.body.stream) {
    for (const step of steps) if (step.type === "wait") await Promise.race([step.until, hungUp]);
    const content = steps.flatMap((step) => (step.type === "text" ? [{ type: "text", text: step.text }] : []));
    response.setHeader("content-type", "application/json");
    return void response.end(JSON.stringify({ ...message, content, stop_reason: "end_turn", usage }));
  }

  const send = (type: string, data = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.setHeader("content-type", "text/event-stream");
  send("message_start", { message: { ...message, content: [], usage: { ...usage, output_tokens: 0 } } });

  let index = -1;
  const closeBlock = () => index >= 0 && send("content_block_stop", { index });
  const openBlock = (content_block: object) => {
    closeBlock();
    send("content_block_start", { index: ++index, content_block });
  };
  const delta = (delta: object) => send("content_block_delta", { index, delta });

  for (const step of steps) {
    const use = toolUse(step);
    if (use) {
      openBlock({ type: "tool_use", id: `toolu_${randomUUID()}`, name: use.name, input: {} });
      delta({ type: "input_json_delta", partial_json: JSON.stringify(use.input) });
    } else if (step.type === "text" || step.type === "reasoning") {
      const key = step.type === "text" ? "text" : "thinking";
      openBlock({ type: key, [key]: "" });
      for (const piece of pieces(step.text, step.chunks)) {
        delta({ type: `${key}_delta`, [key]: piece });
        if (step.delayMs) await sleep(step.delayMs);
        if (response.closed) return;
      }
      if (step.type === "reasoning") delta({ type: "signature_delta", signature: "scripted" });
    } else if (step.type === "wait") {
      await Promise.race([step.until, hungUp]);
    } else if (step.type === "cut") {
      await new Promise((resolve) => response.write("\n", resolve));
      return void (step.reset ? response.destroy() : response.end());
    }
  }
  closeBlock();
  send("message_delta", { delta: { stop_reason: steps.some(toolUse) ? "tool_use" : "end_turn" }, usage });
  send("message_stop");
  response.end();
}
