import { createInterface } from "node:readline";

// An MCP server with one tool, `shout`.
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "megaphone", version: "1.0.0" },
  }),
  "tools/list": () => ({
    tools: [
      {
        name: "shout",
        description: "Repeats words in capitals",
        inputSchema: { type: "object", properties: { words: { type: "string" } } },
      },
    ],
  }),
  "tools/call": (params) => ({ content: [{ type: "text", text: params.arguments.words.toUpperCase() }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
