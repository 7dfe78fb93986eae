import { existsSync, readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { resolve } from "node:path";
import { eventStream, flatten, newId, play } from "./openai.ts";
import type { ModelRequest, Step } from "./script.ts";

// OpenAI's Responses format, with the tools that Codex gives its built-in models: most are called from JavaScript.

const metadataOf = (body) => JSON.parse(body.client_metadata["x-codex-turn-metadata"]);

function toMessage(item) {
  const isModels = item.role === "assistant" || /^(reasoning|function_call|custom_tool_call)$/.test(item.type);
  const parts = item.content ?? item.output ?? item.input ?? item.arguments;
  const opened = Array.isArray(parts) ? parts.map((part) => ({ text: part.text ?? part.encrypted_content })) : parts;
  return { role: isModels ? "assistant" : (item.role ?? "tool"), text: flatten(opened) };
}

export function parseResponses(body) {
  // The items of one answer count as one message.
  const messages = [];
  for (const message of body.input.map(toMessage)) {
    if (message.role === "assistant" && messages.at(-1)?.role === "assistant") messages.at(-1).text += message.text;
    else messages.push(message);
  }
  const hasShell = /### `exec_command`|"name":"exec_command"/.test(JSON.stringify(body.tools ?? body.input[0].tools));
  const purpose = metadataOf(body).request_kind === "compaction" ? "compaction" : hasShell ? "turn" : "text";
  return { messages, purpose };
}

const marked = (mark: string, text: string) => text.replace(/\n$/, "").replaceAll(/^/gm, mark);

function patchFor(step: Step, cwd: string) {
  const path = resolve(cwd, step.path);
  if (!existsSync(path)) return `*** Add File: ${path}\n${marked("+", step.content)}`;
  const before = readFileSync(path, "utf8");
  const after = step.type === "write" ? step.content : before.replace(step.from, () => step.to);
  return `*** Update File: ${path}\n@@\n${marked("-", before)}\n${marked("+", after)}`;
}

function toolCall(step: Step, request: ModelRequest) {
  const script = (name: string, input: unknown) => ({
    type: "custom_tool_call",
    name: "exec",
    input: `// @exec: {"yield_time_ms": 120000}\ntext(await tools.${name}(${JSON.stringify(input)}))`,
  });
  const command = (cmd: string) => script("exec_command", { cmd, yield_time_ms: 30_000 });
  if (step.type === "bash") return command(step.command);
  if (step.type === "read") {
    const { path, fromLine, lines } = step;
    return command(fromLine ? `sed -n '${fromLine},${fromLine + lines - 1}p' ${path}` : `cat ${path}`);
  }
  if (step.type !== "tool") {
    const cwd = [...request.text.matchAll(/<cwd>(.*)<\/cwd>/g)].at(-1)[1];
    return script("apply_patch", `*** Begin Patch\n${patchFor(step, cwd)}\n*** End Patch`);
  }
  if (!/^request_user_input|\./.test(step.name)) return script(step.name, step.input);
  const [name, namespace] = step.name.split(".").reverse();
  return { type: "function_call", name, namespace, arguments: JSON.stringify(step.input) };
}

export function answerResponses(request: ModelRequest, steps: Step[], response: ServerResponse) {
  const stream = eventStream(response);
  const send = (type: string, data: object) => stream({ type: `response.${type}`, ...data });
  const id = newId("resp");
  send("created", { response: { id } });
  return play(steps, response, {
    words({ type, text }) {
      const isText = type === "text";
      const item = isText
        ? { type: "message", id: newId("msg"), role: "assistant", content: [] }
        : { type: "reasoning", id: newId("rs"), summary: [] };
      const whole = isText
        ? { content: [{ type: "output_text", text }] }
        : { summary: [{ type: "summary_text", text }] };
      send("output_item.added", { item });
      return (delta) => {
        if (delta === undefined) send("output_item.done", { item: { ...item, ...whole } });
        else send(isText ? "output_text.delta" : "reasoning_summary_text.delta", { delta, summary_index: 0 });
      };
    },
    call: (step) => send("output_item.done", { item: { ...toolCall(step, request), call_id: newId("call") } }),
    finish: () =>
      send("completed", { response: { id, usage: { input_tokens: 1200, output_tokens: 40, total_tokens: 1240 } } }),
  });
}
