import type { ServerResponse } from "node:http";
import { eventStream, flatten, newId, play } from "./openai.ts";
import type { ModelRequest, Step } from "./script.ts";

// OpenAI's Chat Completions format, with OpenCode's tools.

function purposeOf(body, text: string): ModelRequest["purpose"] {
  if (body.tools?.length) return "turn";
  if (text.includes("You are a title generator")) return "title";
  return /context summarization/i.test(text) ? "compaction" : "text";
}

export function parseChat(body) {
  const messages = body.messages.map(({ role, content }) => ({ role, text: flatten(content) }));
  return { messages, purpose: purposeOf(body, messages[0].text) };
}

function toolCall(step: Step) {
  switch (step.type) {
    case "read":
      return { name: "read", input: { filePath: step.path, offset: step.fromLine, limit: step.lines } };
    case "write":
      return { name: "write", input: { filePath: step.path, content: step.content } };
    case "edit":
      return { name: "edit", input: { filePath: step.path, oldString: step.from, newString: step.to } };
    case "bash":
      return { name: "bash", input: { command: step.command } };
    case "tool":
      return { name: step.name.replace(/^mcp__(.+)__/, "$1_"), input: step.input };
  }
}

export function answerChat(request: ModelRequest, steps: Step[], response: ServerResponse) {
  const send = eventStream(response);
  const id = newId("chat");
  const delta = (delta: object) => send({ id, choices: [{ index: 0, delta }] });
  let calls = 0;
  // OpenCode asks for a title as plain text.
  const said = request.purpose === "title" ? steps.map((step) => ({ ...step, text: titleIn(step.text) })) : steps;
  return play(said, response, {
    words: (step) => (piece) => piece && delta({ [step.type === "text" ? "content" : "reasoning_content"]: piece }),
    call(step) {
      const { name, input } = toolCall(step);
      const call = { name, arguments: JSON.stringify(input) };
      delta({ tool_calls: [{ index: calls++, id: newId("call"), type: "function", function: call }] });
    },
    finish() {
      const choices = [{ index: 0, delta: {}, finish_reason: calls ? "tool_calls" : "stop" }];
      send({ id, choices, usage: { prompt_tokens: 1200, completion_tokens: 40, total_tokens: 1240 } });
      response.write("data: [DONE]\n\n");
    },
  });
}

const titleIn = (json: string) => json && JSON.parse(json).title;
