import { expect, test } from "vitest";
import { sameRow, timelineRows } from "./rows.ts";

const prompt = { text: "Go", images: [] };
const turn = (items, status = "running") => ({ id: 1, number: 1, origin: "user", prompt, startedAt: 0, status, items });
const text = (id, words = id) => ({ id, kind: "text", text: words });
const run = (id, status = "done") => ({ id, kind: "tool", status, output: "", call: { kind: "command", command: id } });
const outline = (turns, opened = {}) =>
  timelineRows(turns, opened).map((row) => (row.kind === "item" ? " ".repeat(row.depth) + row.item.id : row.kind));

test("finished work folds once the agent speaks, and a denied call stays in view", () => {
  const items = [run("a"), run("b"), text("said"), run("c"), run("d"), run("no", "denied")];
  expect(outline([turn(items)])).toEqual(["prompt", "fold", "said", "c", "d", "no", "working"]);
  const opened = { "1/fold/a": true };
  expect(outline([turn(items, "completed")], opened)).toEqual([
    "prompt",
    "fold",
    " a",
    " b",
    "said",
    "fold",
    "no",
    "end",
  ]);
});

test("a running subagent shows its rows beneath it, and a row without its parent is not lost", () => {
  const subagent = { ...run("agent", "running"), call: { kind: "subagent", description: "", prompt: "" } };
  const items = [subagent, { ...text("orphan"), parentId: "gone" }, { ...run("child"), parentId: "agent" }];
  expect(outline([turn(items)])).toEqual(["prompt", "agent", " child", "orphan", "working"]);
});

test("a subagent's answer shows once", () => {
  const subagent = { ...run("agent"), output: "Found it.", call: { kind: "subagent", description: "", prompt: "" } };
  const shown = (...children) =>
    timelineRows([turn([subagent, ...children])], { "1/item/agent": true }).flatMap(
      ({ item }) => item?.output || item?.text || [],
    );
  expect(shown()).toEqual(["Found it."]);
  expect(shown({ ...text("said", "Found it."), parentId: "agent" })).toEqual(["Found it."]);
});

test("a delta changes one row", () => {
  const items = [run("a"), run("b"), text("said")];
  const before = timelineRows([turn(items)], {});
  const after = timelineRows([turn(items.with(2, text("said", "said more")))], {});
  expect(after.filter((row, index) => !sameRow(row, before[index])).map((row) => row.key)).toEqual(["1/item/said"]);
});
