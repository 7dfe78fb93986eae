import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test as base } from "./support/command-test.ts";
import { gitIn } from "./support/command.ts";
import { createHome, textAt } from "./support/home.ts";
import { bash, edit, read, say, wait, write } from "./support/script.ts";

const test = base.extend({
  async home({ model }, use) {
    const home = createHome(model.url, { codex: true, opencode: true });
    await use(home);
    home.remove();
  },
});

const agents = ["codex", "opencode"];

test("Codex and OpenCode race, restore, undo and hand work to each other", async ({ cli, model, home }) => {
  const configs = () => [".codex/config.toml", ".config/opencode/opencode.json"].map((file) => textAt(home.path, file));
  const configsBefore = configs();
  const notices = async (thread: string) => (await cli("show", thread)).stdout.match(/.*given a digest.*/g) ?? [];

  await test.step("doctor finds both, and says what is missing", async () => {
    expect((await cli.json("doctor")).agents.slice(2, 5)).toMatchObject([
      { id: "codex", ready: true, version: "0.182.0" },
      { id: "opencode", ready: true, version: "1.19.6", models: ["scripted/large", "scripted/small"] },
      { id: "gemini", ready: false, problem: expect.stringContaining("SKEIN_GEMINI_PATH") },
    ]);
    expect(model.requests).toEqual([]);
  });

  // Neither answer goes on until both agents have asked, which proves that they run side by side.
  const both = Promise.withResolvers();
  let asked = 0;
  const first = () => (++asked === 2 && both.resolve(null), [wait(both.promise), read("cart.js")]);
  model.on("Fix the total", first, [edit("cart.js", "0", "1")], [bash("rm cart.js")], [say("Fixed.")]);
  model.on("Commit notes", [write("notes.md", "Notes\n")], [bash("git add -A && git commit -qm Notes")]);
  for (const prompt of ["Recall all", "Recall less", "Take over"]) model.on(prompt, [say("Yes.")]);
  const race = await cli("run", "Fix the total", "--agent", "codex", "--agent", "opencode", "--json");
  const events = race.stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const results = agents.map((id) => events.find(({ type, agent }) => type === "result" && agent === id));
  expect(race.stderr.match(/Refused.*/g)).toEqual(agents.map(() => expect.stringContaining("Run rm cart.js")));

  for (const { agent, thread, cwd, ...result } of results) {
    await test.step(agent, async () => {
      expect(result).toMatchObject({ status: "completed", text: "Fixed.", files: [{ path: "cart.js" }] });
      expect(textAt(cwd, "cart.js")).toBe("export const total = 1;\n");

      await cli.json("run", "Commit notes", "--thread", thread, "--mode", "full");
      expect(gitIn(home, cwd, "log", "-1", "--format=%s")).toBe("Notes");

      const rebuildsMemory = agent === "opencode";
      expect(!!(await cli.json("restore", thread, "--turn", "1")).rebuildsMemory).toBe(rebuildsMemory);
      expect(existsSync(join(cwd, "notes.md"))).toBe(false);
      await cli.json("restore", thread, "--undo");
      expect(textAt(cwd, "notes.md")).toBe("Notes\n");
      await cli.json("run", "Recall all", "--thread", thread);
      expect(model.lastRequest().text).toMatch(/Fix the total.*Commit notes.*Recall all/s);
      expect(await notices(thread)).toEqual([]);

      await cli.json("restore", thread, "--turn", "1");
      await cli.json("run", "Recall less", "--thread", thread);
      const { text } = model.lastRequest();
      expect(text).toMatch(/Fix the total.*Recall less/s);
      expect([text.includes("Commit notes"), text.includes("<earlier-turns>")]).toEqual([false, rebuildsMemory]);
      expect(await notices(thread)).toHaveLength(rebuildsMemory ? 1 : 0);

      const other = agents.find((id) => id !== agent);
      const fork = await cli.json("fork", thread, "--turn", "1", "--agent", other);
      expect(await cli.json("run", "Take over", "--thread", fork.id)).toMatchObject({
        agent: other,
        status: "completed",
      });
      expect(model.lastRequest().text).toMatch(/<earlier-turns>.*Fix the total.*Fixed\..*Take over/s);
      expect(textAt(fork.cwd, "cart.js")).toBe("export const total = 1;\n");
    });
  }
  expect(configs()).toEqual(configsBefore);
});

test("the window offers the agents that are installed, and folds the others away @slow", async ({
  skein,
  home,
  model,
}) => {
  const { SKEIN_OPENCODE_PATH: opencode } = home.env;
  const page = await skein.launch({ env: { SKEIN_OPENCODE_PATH: home.root, OPENCODE_SERVER_PASSWORD: "dummy" } });
  const card = (name: string) => page.getByRole("region", { name, exact: true });
  await expect(card("Codex")).toContainText("Ready");
  await expect(card("Gemini CLI")).toBeHidden();

  await page.getByText("Not installed: OpenCode, Gemini CLI").click();
  const other = card("Other ACP agent");
  await other.getByRole("button", { name: "Command" }).click();
  await other.getByLabel("Program").fill(opencode);
  await other.getByLabel("Arguments").fill("acp");
  await other.getByLabel("Arguments").press("Enter");
  await expect(other).toContainText("Ready · 2 models");

  await skein.addProject(skein.createRepository());
  await expect(page.getByRole("radiogroup", { name: "Agent" })).toHaveText("ZCodeClaude CodeCodexOther ACP agent");
  await skein.startThread("Codex", model.on("Add a file", [write("new.txt", "New line\n")], [say("Added.")]), {
    mode: "Ask",
  });
  await expect(page.getByText("New line")).toBeVisible();
  await page.getByRole("button", { name: "Allow" }).first().click();
  await expect(skein.turnEnd(1)).toContainText("new.txt");
});
