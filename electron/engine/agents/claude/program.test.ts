import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { claudePath } from "../../../../e2e/support/claude.ts";
import { type Bench, openThread, startBench } from "../testing/harness.ts";
import { isAlive, readPid } from "../testing/processes.ts";
import { claude } from "./definition.ts";
import { findClaude } from "./program.ts";

let bench: Bench;
beforeAll(async () => void (bench = await startBench(claude)));
afterAll(() => bench.close());

/** An agent whose program is this shell script. */
function loadScript(name: string, body: string) {
  const path = join(bench.home.root, name);
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return bench.load({ SKEIN_CLAUDE_PATH: path });
}

test("looks in SKEIN_CLAUDE_PATH, then on the PATH, then where the installer puts it", async () => {
  const HOME = bench.home.path;
  const [named, onPath, installed] = ["named", "bin", ".local/bin"].map((folder) => join(HOME, folder, "claude"));
  for (const path of [named, onPath, installed]) {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(claudePath, path);
  }
  const env = { HOME, PATH: dirname(onPath) };
  expect(await findClaude({ ...env, SKEIN_CLAUDE_PATH: named })).toBe(named);
  await expect(findClaude({ ...env, SKEIN_CLAUDE_PATH: HOME })).rejects.toThrow("which is not a program");
  for (const path of [onPath, installed]) {
    expect(await findClaude(env)).toBe(path);
    rmSync(path);
  }
  const missing = await bench.load({ ...env, SKEIN_CLAUDE_PATH: "" });
  expect(await missing.probe()).toMatchObject({ version: null, problem: expect.stringContaining("was not found") });
});

test("names a release that is too old, and a program that is something else", async () => {
  const old = await loadScript("old", "echo '2.1.99 (Claude Code)'");
  expect(await old.probe()).toMatchObject({ version: "2.1.99", problem: expect.stringContaining("claude update") });
  await expect(openThread(old, { cwd: bench.project() })).rejects.toThrow("too old");
  expect((await (await loadScript("other", "echo 3.0.0")).probe()).problem).toContain("is not Claude Code");
});

test("gives the reason when the program dies at its start", async () => {
  const body = `[ "$1" = --version ] && exec "${claudePath}" --version; echo garbage; echo "No memory left" >&2; exit 1`;
  expect((await (await loadScript("dying", body)).probe()).problem).toBe("Claude Code could not start: No memory left");
});

test("ends a program that hangs in its handshake", async () => {
  const cwd = bench.project();
  const agent = await loadScript("hanging", "echo $$ > pid; while [ -e pid ]; do sleep 0.1; done");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const listing = agent.commands({ cwd, projectPath: cwd, trusted: false });
  const pid = await readPid(join(cwd, "pid"));
  vi.advanceTimersByTime(60_000);
  await expect(listing).rejects.toThrow("did not answer within a minute");
  expect(isAlive(pid)).toBe(false);
});

test("works without the options and messages that older releases lack", async () => {
  const agent = await loadScript(
    "older",
    `case "$*" in *--project-config-root*|*--await-initialize*) echo "unknown option" >&2; exit 1;; esac
    "${claudePath}" "$@" | while IFS= read -r line; do
      case "$line" in *'"type":"command_lifecycle"'*) continue;; esac
      printf '%s\\n' "$line" | sed 's/model_usage_since_last_result/unknown/; s/user_message_uuids/unknown/'
    done`,
  );
  const thread = await openThread(agent, { cwd: bench.project() });
  for (const prompt of ["one", "two"]) {
    expect(await thread.run(prompt)).toMatchObject({ outcome: "completed", usage: { inputTokens: 1200 } });
  }
});
