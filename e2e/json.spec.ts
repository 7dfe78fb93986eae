import { rmSync } from "node:fs";
import { commandOutputSchemas } from "../shared/json/commands.ts";
import { expect, test } from "./support/command-test.ts";
import { gitIn } from "./support/command.ts";
import { startGitHub } from "./support/github.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, edit, fail, read, say, think } from "./support/script.ts";

test("every command's --json output matches its public schema @slow", async ({ cli, model, home, repo }) => {
  const github = await startGitHub();
  writeFiles(repo, {
    "skein.json": '{"setup": "echo KEY=1 > .env", "check": "test ! -e broken"}',
    ".gitignore": ".env\n",
  });
  gitIn(home, repo, "add", "-A");
  gitIn(home, repo, "commit", "-qm", "Add a check");
  github.addRemote(home, repo);
  github.checks = [{ __typename: "CheckRun", name: "Build", status: "IN_PROGRESS" }];
  Object.assign(home.env, github.env);

  const testedCommands = new Set<string>();
  /** Parses each line of output with the command's schema, and returns the last one. */
  async function parseOutput(expectedExitCode: number, command: string, ...args: string[]) {
    const { exitCode, stdout, stderr } = await cli(command, ...args, "--json");
    expect(exitCode, `${command}: ${stderr}`).toBe(expectedExitCode);
    const lines = stdout
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    for (const line of lines)
      expect(commandOutputSchemas[command].safeParse(line).error, JSON.stringify(line)).toBeUndefined();
    expect(lines.length > 0, `${command} prints a line`).toBe(command !== "quit");
    testedCommands.add(command);
    return lines.at(-1);
  }
  const runCommand = (command: string, ...args: string[]) => parseOutput(0, command, ...args);

  model.on(
    "Fix the total",
    [think("Look."), say("Reading."), read("cart.js")],
    [edit("cart.js", "0", "1")],
    [bash("rm cart.js")],
    [fail(400, "Quota exhausted")],
  );
  const { thread, cwd, status } = await parseOutput(1, "run", "Fix the total", "--agent", "claude", "--trust");
  expect([status, (await runCommand("list"))[0].lastOutcome]).toEqual(["failed", "failed"]);
  expect((await cli("list")).stdout).toContain("idle (failed)");
  model.on("Continue", [say("Finished.")]);
  expect(await runCommand("continue", thread)).toMatchObject({ turn: 2, status: "completed", text: "Finished." });
  expect(textAt(cwd, "cart.js")).toBe("export const total = 1;\n");

  expect(await cli("continue", thread)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("nothing to continue"),
  });

  for (const command of ["show", "stop", "diff", "check"]) await runCommand(command, thread);
  expect(await runCommand("search", "Finished")).toHaveLength(1);
  await runCommand("restore", thread, "--turn", "0", "--dry-run");
  await runCommand("revert", thread, "--turn", "1");
  await runCommand("restore", thread, "--undo");

  const fork = await runCommand("fork", thread, "--turn", "1");
  writeFiles(fork.cwd, { "cart.js": "export const total = 2;\n" });
  expect(await runCommand("conflicts")).toHaveLength(1);
  await runCommand("commit", thread, "-m", "Fix the total");
  await runCommand("push", thread);
  expect((await runCommand("pr", thread, "-m", "Fix the total")).checks).toHaveLength(1);
  writeFiles(cwd, { broken: "" });
  expect((await parseOutput(1, "land", thread, "-m", "Fix")).kind).toBe("check-failed");
  expect((await runCommand("land", thread, "--dry-run")).check.result.status).toBe("failed");
  await runCommand("land", thread, "-m", "Fix", "--no-check");
  expect((await runCommand("land", thread, "--dry-run")).lastLanding.undoMethod).toBe("reset");
  expect((await parseOutput(1, "update", fork.id)).kind).toBe("conflict");
  await runCommand("land", thread, "--undo");
  for (const command of ["archive", "unarchive"]) await runCommand(command, fork.id);
  rmSync(fork.cwd, { recursive: true });
  await runCommand("rebuild", fork.id);

  writeFiles(fork.cwd, { "idea.txt": "By hand\n" });
  await runCommand("restore", fork.id, "--turn", "0");
  expect(await cli("delete", fork.id)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("idea.txt (only in the undo history)"),
  });
  expect((await runCommand("delete", fork.id, "--force")).undoOnlyFiles).toContain("idea.txt");

  await runCommand("setup", thread);
  const careless = await runCommand(
    "run",
    model.on("Clean up", [bash("rm .env")]),
    "--thread",
    thread,
    "--mode",
    "full",
  );
  expect(await runCommand("recover", thread, "--turn", String(careless.turn))).toEqual(careless.losses);

  await runCommand("keep", (await runCommand("run", "Race", "--agent", "claude", "--agent", "claude")).thread);
  await runCommand("import", "claude");
  await runCommand("doctor");
  await runCommand("quit");
  github.close();

  const commandNames = [...(await cli("--help")).stdout.split("Commands:")[1].matchAll(/^ {2}(\w+)/gm)].map(
    ([, name]) => name,
  );
  expect(testedCommands).toEqual(new Set(commandNames.filter((name) => name !== "help")));
});
