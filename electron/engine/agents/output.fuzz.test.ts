import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ZodError } from "zod";
import type { AgentEvent } from "#shared/events.ts";
import { reduceItems } from "#shared/reducer.ts";
import type { Item } from "#shared/timeline.ts";
import { describeItem } from "#shared/transcript.ts";
import { capped } from "../threads/rows.ts";
import * as acp from "./acp/calls.ts";
import { askedEdit } from "./acp/opencode/calls.ts";
import { Rows as ClaudeRows } from "./claude/rows.ts";
import { threadItem, toTool } from "./codex/items.ts";
import { Rows as ZCodeRows } from "./zcode/rows.ts";

const settings = { seed: 7, numRuns: 250 };
const anything = fc.jsonValue({ maxDepth: 2, stringUnit: "binary" });
const text = fc.string({ unit: "binary" });
const id = fc.constantFrom("a", "b", "__proto__");
const some = (names: string, value = anything) =>
  fc.record(Object.fromEntries(names.split(" ").map((name) => [name, fc.oneof(text, value)])), { requiredKeys: [] });
/** Mostly what belongs there. */
const mostly = (right: fc.Arbitrary<unknown>) => fc.oneof({ weight: 9, arbitrary: right }, anything);

const toolName = fc.constantFrom(
  ..."Read Write Edit Bash Grep WebFetch Agent TodoWrite mcp__a__b mcp__ constructor".split(" "),
);
const input = some("file_path path offset limit content old_string command description pattern url query prompt todos");
const hunks = fc.array(
  fc.record({
    oldStart: fc.integer(),
    oldLines: fc.nat(),
    newStart: fc.integer(),
    newLines: fc.nat(),
    lines: fc.array(text),
  }),
);

/** Whatever came in, what goes out is rows that the engine can store and a client can show. */
function expectSound(events: AgentEvent[]) {
  const rows = events.filter(({ type }) => /^(item|delta)/.test(type));
  const items: Item[] = rows.reduce(reduceItems, []).map(capped);
  expect(new Set(items.map(({ id }) => id)).size).toBe(items.length);
  for (const item of items) {
    const { text, output, call = {} } = item;
    const texts = [
      item.id,
      text,
      output,
      call.command,
      call.path,
      call.pattern,
      call.target,
      call.description,
      call.prompt,
    ];
    expect(texts.filter((value) => value !== undefined && typeof value !== "string")).toEqual([]);
    expect(describeItem(item, "/work") ?? "").not.toContain("[object Object]");
  }
  return items.length;
}

test("Claude Code's messages become sound rows, whatever a model or a tool put in them", async () => {
  const blocks = (type: string, block: fc.Arbitrary<object>) =>
    fc.record({
      type: fc.constant(type),
      parent_tool_use_id: fc.option(id),
      message: fc.record({ content: fc.array(block, { maxLength: 3 }) }),
      tool_use_result: mostly(some("stdout stderr content isAsync backgroundTaskId structuredPatch", mostly(hunks))),
    });
  const call = fc.record({ type: fc.constant("tool_use"), id, name: toolName, input: mostly(input) });
  const content = fc.oneof(text, fc.array(some("type text source")));
  const result = fc.record({ type: fc.constant("tool_result"), tool_use_id: id, is_error: fc.boolean(), content });
  const said = fc.record({ type: fc.constantFrom("text", "thinking", "future"), text, thinking: text });
  const delta = fc.record({ type: fc.constantFrom("text_delta", "thinking_delta", "future"), text, thinking: text });
  const event = fc.record({ type: fc.constantFrom("content_block_delta", "message_start"), index: fc.nat(2), delta });
  const message = fc.oneof(
    blocks("assistant", fc.oneof(call, call, said)),
    blocks("user", result),
    fc.record({ type: fc.constant("stream_event"), event }),
    fc.record({ type: fc.constantFrom("system", "future"), subtype: text }),
  );
  let rowCount = 0;
  const property = fc.property(fc.array(message, { maxLength: 12 }), (messages) => {
    const events: AgentEvent[] = [];
    const rows = new ClaudeRows({ cwd: "/work", env: { HOME: "/home" }, emit: (event) => events.push(event) });
    for (const message of messages) rows.read(message);
    rowCount += expectSound(events);
  });
  await fc.assert(property, settings);
  expect(rowCount).toBeGreaterThan(settings.numRuns / 2);
});

test("ZCode's events become sound rows or are refused by their schema, in any order", async () => {
  const result = fc.record({
    success: fc.boolean(),
    content: mostly(text),
    display: mostly(fc.record({ structuredPatch: hunks })),
    perf: anything,
  });
  const fields = { toolCallId: mostly(id), toolName: mostly(toolName), input: mostly(input), assistantMessageId: id };
  const kinds = (...names: string[]) => mostly(fc.constantFrom(...names));
  const event = fc.oneof(
    fc.tuple(
      fc.constant("model.streaming"),
      fc.record({
        ...fields,
        kind: kinds("text_delta", "reasoning_delta", "tool_call", "future"),
        delta: mostly(text),
      }),
    ),
    fc.tuple(
      fc.constant("tool.updated"),
      fc.record({ ...fields, kind: kinds("scheduled", "progress", "result"), stdoutTail: mostly(text), result }),
    ),
    fc.tuple(
      fc.constant("permission.resolved"),
      fc.record({ ...fields, decision: kinds("deny", "allow"), reason: mostly(text) }),
    ),
    fc.tuple(
      fc.constant("streamRecovery.updated"),
      fc.record({ ...fields, discardedTextBytes: fc.nat(), discardedToolCallIds: mostly(fc.array(id)) }),
    ),
  );
  let rowCount = 0;
  const property = fc.property(fc.array(event, { maxLength: 20, size: "max" }), (incoming) => {
    const events: AgentEvent[] = [];
    const rows = new ZCodeRows("/work", (event) => events.push(event));
    for (const [type, payload] of incoming) {
      try {
        rows.take(type, payload);
      } catch (error) {
        expect(error).toBeInstanceOf(ZodError);
      }
    }
    for (const event of events) if (event.type === "delta") expect(["text", "reasoning"]).toContain(event.kind);
    rowCount += expectSound(events);
  });
  await fc.assert(property, settings);
  expect(rowCount).toBeGreaterThan(settings.numRuns / 2);
});

test("Codex's items and ACP's calls become sound rows", async () => {
  const change = fc.record({
    path: text,
    diff: text,
    kind: fc.record({ type: fc.constantFrom("add", "delete", "update"), move_path: fc.option(text) }),
  });
  const command = fc.string({ unit: fc.constantFrom("bash", " -lc ", " ", "'", '"', "\\", "\n", "$(", "é") });
  const type = fc.constantFrom("commandExecution", "fileChange", "mcpToolCall");
  const codex = fc.record({
    type,
    id,
    status: text,
    command,
    cwd: text,
    changes: fc.array(change, { maxLength: 2 }),
    server: text,
    tool: text,
    arguments: anything,
  });
  const diff = fc.record({ type: fc.constant("diff"), path: text, oldText: fc.option(text), newText: text });
  const kind = fc.constantFrom("execute", "fetch", "read", "search", "edit", "other");
  const call = fc.record({
    kind,
    title: fc.option(text),
    rawInput: mostly(input),
    locations: fc.array(fc.record({ path: text }), { maxLength: 2 }),
    content: fc.array(diff, { maxLength: 2 }),
  });
  const property = fc.property(codex, call, some("filepath diff files"), (codex, update, metadata) => {
    const calls = [
      toTool(threadItem.parse(codex), "/work", true).call,
      acp.toCall(update, "/work"),
      askedEdit(metadata, "/work"),
    ];
    const row = (call, index) => ({ id: `${index}`, kind: "tool", call, status: "done", output: acp.outputOf(update) });
    expect(expectSound(calls.map((call, index) => ({ type: "item", item: row(call, index) })))).toBe(3);
  });
  await fc.assert(property, settings);
});
