import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../../e2e/support/home.ts";
import { sandbox } from "../../git/testing/repo.ts";
import { findCommand } from "./program.ts";

test("a program in the working directory is found only if PATH or the command names that directory", async () => {
  const root = sandbox();
  const [repository, bin] = [join(root, "repository"), join(root, "bin")];
  for (const directory of [repository, bin]) {
    writeFiles(directory, { "agent.exe": "" });
    chmodSync(join(directory, "agent.exe"), 0o755);
  }
  const cwd = process.cwd();
  onTestFinished(() => process.chdir(cwd));
  process.chdir(repository);

  // An empty entry makes `which` search the working directory first, as it always does on Windows.
  expect(await findCommand({ PATH: delimiter + bin }, "agent.exe")).toBe(join(bin, "agent.exe"));
  expect(await findCommand({ PATH: repository }, "agent.exe")).toBe(join(repository, "agent.exe"));
  expect(await findCommand({ PATH: bin }, join(repository, "agent.exe"))).toBe(join(repository, "agent.exe"));
});
