import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { claudeTarget } from "../electron/engine/agents/testing/claude.ts";
import { isAlive } from "../electron/engine/agents/testing/processes.ts";
import { zcodeTargets } from "../electron/engine/agents/testing/zcode.ts";
import { textAt } from "./support/home.ts";
import { bash, edit, fail, read, say, tool, wait, write } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();
const zcodeTarget = zcodeTargets.at(-1);
const card = (name: string) => skein.page.getByRole("form", { name, exact: true });
const row = (name: RegExp) => skein.button(name, skein.timeline);
const told = (prompt: string) => skein.model.lastRequest(prompt).text;
const mode = () => skein.page.getByRole("combobox", { name: "Mode", exact: true });

test("approvals show the diff or the command, and are given once, always or not at all", async () => {
  await skein.openProject({ "cart.txt": "apples\npears\n" });
  const folder = await skein.openThread("Claude Code", "Hello", { mode: "Ask" });
  const cart = join(folder, "cart.txt");
  const count = [bash("echo x >> count.txt")];
  const replies = [[read(cart)], [edit(cart, "pears", "plums")], count, count, [bash("rm cart.txt")]];
  await skein.send(skein.model.on("Tidy the cart", ...replies));
  const approval = card("Approval");
  await expect(approval).toContainText("Edit cart.txt?");
  for (const line of ["pears", "plums"]) await expect(approval.getByText(line)).toBeVisible();
  await expect(skein.threadRow("Hello")).toContainText("Waiting");
  expect(textAt(cart)).toBe("apples\npears\n");
  await skein.press("Allow once");
  await expect(approval).toContainText(/\$ echo x >> count\.txt.*Always allow grants/);
  await skein.press("Always allow");
  await expect(approval).toContainText("$ rm cart.txt");
  await approval.getByLabel("Reason for denying").fill("We still need the cart");
  await skein.press("Deny");
  await expect(skein.turnEnd(2)).toBeVisible();
  expect([textAt(cart), textAt(folder, "count.txt")]).toEqual(["apples\nplums\n", "x\nx\n"]);
  expect(told("Tidy the cart")).toContain("We still need the cart");

  await skein.press("Always allowed");
  await expect(skein.page.getByRole("dialog")).toContainText("Run echo x >> count.txt");
  await skein.press("Revoke");
  await expect(skein.button("Always allowed")).toBeHidden();
  await skein.send(skein.model.on("Count again", count, [bash("rm cart.txt")]));
  await expect(approval).toContainText("$ echo x >> count.txt");
  // A wider mode answers what waits, and what follows.
  await skein.choose("Mode", "Full access");
  await expect(skein.turnEnd(3)).toBeVisible();
  expect([textAt(cart), textAt(folder, "count.txt")]).toEqual([null, "x\nx\nx\n"]);
});

test("a plan is sent back with feedback, and its approval lets the work begin", async () => {
  await skein.openProject();
  const [draft, final] = ["Paint it red", "Paint it green"].map((step) => zcodeTarget.proposePlan(`1. ${step}`, ""));
  const prompt = skein.model.on("Plan the paint", ...draft, ...final, [write("paint.txt", "green\n")]);
  await skein.startThread("ZCode", prompt, { mode: "Plan" });
  const plans = skein.timeline.getByRole("region", { name: "Plan" });
  await expect(plans).toContainText("Paint it red");
  await skein.look("plan");
  await card("Plan review").getByLabel("Feedback").fill("Not red, please");
  await skein.press("Send feedback");
  await expect(plans.last()).toContainText("Paint it green");
  expect(told(prompt)).toContain("Not red, please");
  await card("Plan review").getByLabel("Feedback").fill("Use two coats");
  await skein.press("Approve plan");
  await expect(skein.turnEnd(1)).toContainText("1 file changed");
  await expect(plans.last()).toContainText("Your note: Use two coats");
  expect(told(prompt)).toContain("Use two coats");
  await expect(mode()).toHaveText("Edit");
  expect(textAt(await skein.threadFolder(), "paint.txt")).toBe("green\n");
});

test("the agent's questions take several choices and free text, or are cancelled", async () => {
  await skein.openProject();
  const options = (...labels: string[]) => labels.map((label) => ({ label, description: "" }));
  const ask = zcodeTarget.askQuestions([
    { text: "Which colour?", header: "Colour", multiSelect: false, options: options("Red", "Blue") },
    { text: "Which sizes?", header: "Sizes", multiSelect: true, options: options("Tiny", "Medium", "Huge") },
  ]);
  await skein.startThread("ZCode", skein.model.on("Ask me", [ask], [ask], [say("As you like.")]));
  const questions = card("Questions");
  await questions.getByLabel("Your own answer").first().fill("Teal");
  await expect(skein.button("Answer")).toBeDisabled();
  await skein.look("questions");
  for (const name of ["Tiny", "Huge"]) await questions.getByRole("checkbox", { name }).check();
  await skein.press("Answer");
  await expect(skein.timeline).toContainText("Which sizes? Tiny, Huge");
  await skein.press("Cancel", questions);
  await expect(skein.turnEnd(1)).toBeVisible();
  await expect(skein.timeline).toContainText("Which colour? Not answered");
  const [, answered] = skein.model.requests.filter(
    ({ purpose, text }) => purpose === "turn" && text.includes("Ask me"),
  );
  expect(answered.messages.at(-1).text).toMatch(/Teal.*Tiny, ?Huge/s);
});

test("tools, todos and a subagent each get rows of their kind", async () => {
  const server = join(import.meta.dirname, "../electron/engine/agents/testing/mcp-server.mjs");
  const files = {
    "list.txt": "one\ntwo\nthree\nfour\n",
    ...claudeTarget.mcpFiles("megaphone", process.execPath, [server]),
  };
  await skein.openProject(files, { trust: true });
  const folder = await skein.openThread("Claude Code", "Get ready", { mode: "Full access" });
  const path = join(folder, "list.txt");
  const todos = (status) =>
    claudeTarget.writeTodos([
      { content: "Look", status: "completed" },
      { content: "Mend", status },
    ]);
  const seen = Promise.withResolvers();
  await skein.send(
    skein.model.on(
      "Show your tools",
      [todos("in_progress")],
      [read(path, { fromLine: 2, lines: 2 })],
      [edit(path, "two", "deux")],
      [bash("echo oops; exit 3")],
      [tool("mcp__megaphone__shout", { words: "hello" })],
      [wait(seen.promise), todos("completed")],
    ),
  );
  const list = skein.page.getByRole("region", { name: "Todos" });
  await expect(list.getByRole("listitem").filter({ hasText: "Mend" }).getByRole("img")).toHaveAccessibleName("active");
  seen.resolve(null);
  await expect(list).toContainText("2 of 2 done");
  await expect(skein.turnEnd(2)).toBeVisible();

  await row(/^Read 1 file, edited 1 file, ran 1 command, used 1 tool/).click();
  await expect(row(/^Read list\.txt/)).toContainText("lines 2–3");
  await expect(row(/^Run echo oops/)).toHaveText(/exit 3 [\d.]+s$/);
  await expect(skein.timeline.locator("pre").filter({ hasText: "oops" })).toBeVisible();
  await row(/^Edit list\.txt/).click();
  await expect(skein.timeline.getByText("deux")).toBeVisible();
  await row(/^megaphone shout/).click();
  await expect(skein.timeline).toContainText("HELLO");
  await skein.look("calls");

  const errand = skein.model.on("Run the errand", [bash("echo errand > errand.txt")], [say("The errand is run.")]);
  await skein.runTurn(3, "Delegate", [claudeTarget.subagent("Errand", errand)]);
  expect(textAt(folder, "errand.txt")).toBe("errand\n");
  await expect(row(/^Run echo errand/)).toBeHidden();
  await row(/^Subagent Errand/).click();
  await expect(row(/^Run echo errand/)).toBeVisible();
  await skein.press(/^Context/);
  await expect(skein.page.getByRole("region", { name: "MCP servers" })).toContainText("megaphoneconnected");
  await skein.page.keyboard.press("Escape");
});

test("a background task is cancelled, and a stop ends the running command", async () => {
  await skein.openProject({ "hold.sh": "echo $$ > $1.pid; while [ -e hold.sh ]; do sleep 0.1; done" });
  const prompt = skein.model.on("Serve", [claudeTarget.backgroundCommand("sh hold.sh server")], [say("Serving.")]);
  const folder = await skein.openThread("Claude Code", prompt, { mode: "Full access" });
  const isRunning = (name: string) => {
    const pid = Number(textAt(folder, `${name}.pid`));
    return pid > 0 && isAlive(pid);
  };
  const tasks = skein.page.getByRole("list", { name: "Background tasks" });
  await expect(tasks).toContainText("sh hold.sh server");
  await expect.poll(() => isRunning("server")).toBe(true);
  await skein.press("Cancel task");
  await expect(tasks).toBeHidden();
  await expect.poll(() => isRunning("server")).toBe(false);

  await skein.send(skein.model.on("Hold on", [bash("sh hold.sh held")]));
  await expect.poll(() => isRunning("held")).toBe(true);
  await skein.press("Stop");
  await expect(skein.threadRow("Serve")).toContainText("Stopped");
  await expect(skein.timeline.getByRole("alert")).toBeHidden();
  await expect.poll(() => isRunning("held")).toBe(false);
});

test("a failure shows its retries, status and reason, and can be tried again", async () => {
  await skein.openProject();
  await skein.openThread("ZCode", skein.model.on("Try your luck", [fail(500, "The disk is on fire")]));
  await expect(skein.timeline).toContainText(/Retry \d of \d HTTP 500/);
  await expect(skein.turnEnd(1).getByRole("alert")).toContainText(/HTTP 500.*The disk is on fire/);
  await expect(skein.threadRow("Try your luck")).toContainText("Failed");
  skein.model.on("Try your luck", [say("Lucky this time.")]);
  await skein.press("Retry");
  await expect(skein.timeline).toContainText("Lucky this time.");
  await expect(skein.timeline.getByRole("alert")).toBeHidden();
});

test("the context meter shows its sources and the tokens, and compacts", async () => {
  await skein.openProject();
  await skein.openThread("ZCode", "Remember the walrus");
  await skein.runTurn(2, "And the carpenter");
  await expect(skein.turnEnd(2)).toContainText(/1\.2K in · 40 out(?! · \$)/);
  await skein.press(/^Context: \d+% used/);
  const meter = skein.page.getByRole("dialog");
  await expect(meter).toContainText(/In use1\.2K of .* tokens.*System prompt.*Thread tokens2\.4K in · 80 out/);
  await skein.press("Compact");
  await skein.page.keyboard.press("Escape");
  await expect(skein.timeline).toContainText("Context compacted");
  await expect(skein.turnEnd(3)).toBeVisible();
  await skein.runTurn(4, "What is left?");
  expect(told("What is left?")).toContain("Scripted summary.");
  expect(told("What is left?")).not.toContain("Remember the walrus");
});

test("a goal is paused, resumed and cleared", async () => {
  await skein.openProject();
  const work = () => [say("On my way."), wait()];
  const goal = skein.model.on("Reach the summit", work, work, work);
  const attempts = () =>
    skein.model.requests.filter(({ purpose, text }) => purpose === "turn" && text.includes(goal)).length;
  await skein.startThread("ZCode", `/goal ${goal}`);
  const bar = skein.page.getByRole("region", { name: "Goal" });
  await expect(bar).toContainText(goal);
  await expect(skein.timeline).toContainText("On my way.");
  await skein.press("Pause goal");
  await expect(bar).toContainText("Goal paused");
  await expect(skein.button("Stop")).toBeHidden();
  const before = attempts();
  await skein.press("Resume goal");
  await expect.poll(attempts).toBeGreaterThan(before);
  await expect(skein.button("Stop")).toBeVisible();
  await skein.press("Clear goal");
  await expect(bar).toBeHidden();
  await expect(skein.button("Stop")).toBeHidden();
  await expect(skein.timeline.getByRole("alert")).toBeHidden();
});
