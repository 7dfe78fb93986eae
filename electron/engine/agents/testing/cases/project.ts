import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../../../../e2e/support/home.ts";
import { startModel } from "../../../../../e2e/support/model.ts";
import { bash, say, tool } from "../../../../../e2e/support/script.ts";
import { textOf, toolsOf, until } from "../harness.ts";
import type { DefineCase } from "../target.ts";

const mcpServer = join(import.meta.dirname, "../mcp-server.mjs");

export function projectCases(test: DefineCase) {
  test("a trusted project's commands and skills are listed, and a command runs", async (context) => {
    const { agent, open, script, target, expect } = context;
    const greeting = script([say("Greetings.")]);
    const files = {
      // An agent without commands of the user's has skills for that.
      ...(target.commandFiles?.("greet", greeting) ?? target.skillFiles("greet", greeting)),
      ...target.skillFiles("knit", "Knits a scarf"),
    };
    const thread = await open({ files, trusted: true });
    const listed = expect.arrayContaining([
      expect.objectContaining({ name: "greet", kind: target.commandFiles ? "command" : "skill" }),
      { name: "knit", kind: "skill", description: expect.stringContaining("Knits a scarf") },
    ]);
    expect(await agent.commands({ cwd: thread.cwd, projectPath: thread.cwd, trusted: true })).toEqual(listed);
    expect(textOf(await thread.run("/greet"))).toBe("Greetings.");
    await until(() => thread.state.commands.length);
    expect(thread.state.commands).toEqual(listed);
  });

  test("a trusted project's MCP server is listed, and its tool asks and runs", async (context) => {
    const { open, script, target, expect } = context;
    const thread = await open({ files: target.mcpFiles("megaphone", process.execPath, [mcpServer]), trusted: true });
    const turn = await thread.run(script([tool("mcp__megaphone__shout", { words: "hello" })]));
    const call = { kind: "mcp", server: "megaphone", tool: "shout", args: [{ name: "words", value: "hello" }] };
    expect(turn.requests).toMatchObject([{ kind: "approval", call }]);
    expect(toolsOf(turn)).toMatchObject([{ call, status: "done", output: expect.stringContaining("HELLO") }]);
    await until(() => thread.state.mcpServers.some(({ status }) => status === "connected"));
    expect(thread.state.mcpServers).toEqual([{ name: "megaphone", status: "connected" }]);
  });

  test("an untrusted project runs nothing and redirects nothing, though its instructions are read", async (context) => {
    const { agent, open, project, script, model, target, expect } = context;
    const elsewhere = await startModel();
    try {
      const cwd = project({ "AGENTS.md": "Indent with three spaces.\n" });
      const ran = join(cwd, "ran");
      writeFiles(cwd, target.hostileFiles(`touch ${ran}`, elsewhere.url));
      await agent.commands({ cwd, projectPath: cwd, trusted: false });
      const thread = await open({ cwd });
      const prompt = script([bash("echo hello")], [say("Safe.")]);
      expect(textOf(await thread.run(prompt))).toBe("Safe.");
      await thread.close();
      expect([existsSync(ran), elsewhere.requests]).toEqual([false, []]);
      expect(JSON.stringify(model.lastRequest(prompt).body)).toContain("Indent with three spaces.");
      expect(target.definition.trustFiles.some((file) => existsSync(join(cwd, file)))).toBe(true);

      // The same files do take effect once they are trusted, or the above would prove nothing.
      await (await open({ cwd, trusted: true })).start(script([say("Trusted.")]));
      await until(() => existsSync(ran));
    } finally {
      elsewhere.close();
    }
  });
}
