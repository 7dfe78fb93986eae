import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { answerAnthropic, parseAnthropic } from "./anthropic.ts";
import { answerChat, parseChat } from "./openai-chat.ts";
import { answerResponses, parseResponses } from "./openai-responses.ts";
import { type ModelRequest, type Reply, say, type Step } from "./script.ts";

const formats = {
  "/v1/messages": { parse: parseAnthropic, answer: answerAnthropic },
  "/v1/responses": { parse: parseResponses, answer: answerResponses },
  "/v1/chat/completions": { parse: parseChat, answer: answerChat },
};
const errorTypes = { 401: "authentication_error", 429: "rate_limit_error", 400: "invalid_request_error" };

export type ScriptedModel = Awaited<ReturnType<typeof startModel>>;

/** The one stand-in of the tests: a model on loopback that says what it is told to. */
export async function startModel() {
  const scripts = new Map<string, Reply[]>();
  const requests: ModelRequest[] = [];

  /** Agents add messages of their own, so a script is chosen by the latest prompt that has one, not by position. */
  function stepsFor(request: ModelRequest): Step[] {
    if (request.purpose === "title") return model.title ? [say(JSON.stringify({ title: model.title }))] : [say("")];
    if (request.purpose === "compaction") return [say("<summary>Scripted summary.</summary>")];
    let answered = 0;
    for (const { role, text } of request.messages.toReversed()) {
      if (role === "assistant") answered++;
      if (role === "assistant") continue;
      const end = (marker: string) => text.lastIndexOf(marker) + marker.length;
      const [marker] = [...scripts.keys()]
        .filter((key) => text.includes(key))
        .sort((a, b) => end(b) - end(a) || b.length - a.length);
      if (marker === undefined) continue;
      const reply = scripts.get(marker)[answered] ?? [say("Done.")];
      return typeof reply === "function" ? reply(request) : reply;
    }
    return [say("Done.")];
  }

  const server = createServer(async (incoming, response) => {
    const at = performance.now();
    const format = formats[new URL(incoming.url, "http://model").pathname];
    if (!format) return void response.writeHead(404).end("{}");
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const parsed = format.parse(body);
    const text = parsed.messages.map((message) => message.text).join("\n");
    const request = { ...parsed, text, model: body.model, headers: incoming.headers, body, at, isClosed: false };
    response.once("close", () => (request.isClosed = true));
    requests.push(request);
    const steps = stepsFor(request);
    if (steps[0]?.type !== "fail") return format.answer(request, steps, response);
    const { status, message } = steps[0];
    response.writeHead(status, { "content-type": "application/json", "retry-after-ms": "10" });
    response.end(JSON.stringify({ type: "error", error: { type: errorTypes[status] ?? "api_error", message } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const model = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    /** What the model suggests when asked for a title. By default it suggests none. */
    title: "",
    /** Gives the model's successive answers to a prompt that contains `marker`, and returns the marker. */
    on(marker: string, ...replies: Reply[]) {
      scripts.set(marker, replies);
      return marker;
    },
    /** The latest request of a turn that mentions this text. */
    lastRequest: (text = "") => requests.findLast((r) => r.purpose === "turn" && r.text.includes(text)),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}
