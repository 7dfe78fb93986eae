import { createInterface } from "node:readline";

// Does what the protocol allows and OpenCode never does.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "one", update } });
const modes = { currentModeId: "yolo", availableModes: ["yolo", "default"].map((id) => ({ id, name: id })) };
let promptId;

console.log("Welcome! This is not JSON.");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, error } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
  else if (process.argv[2] === "signed-out" && method) send({ id, error: { code: -32000, message: "Who are you?" } });
  else if (method === "session/new") send({ id, result: { sessionId: "one", modes } });
  else if (method === "session/set_mode") {
    modes.currentModeId = params.modeId;
    send({ id, result: {} });
  } else if (method === "session/prompt") {
    promptId = id;
    update({ sessionUpdate: "plan", entries: [{ content: "Knit", status: "in_progress", priority: "high" }] });
    update({ sessionUpdate: "session_info_update", title: "A scarf" });
    send({ id: "mine", method: "vendor/ask", params: {} });
  } else if (id === "mine") {
    const text = `mode ${modes.currentModeId}, unknown request ${error.code}`;
    update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
    send({ id: promptId, result: { stopReason: "max_tokens" } });
  }
}
