import { join } from "node:path";
import { expect, test } from "./support/command-test.ts";
import { gitIn } from "./support/command.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { bash } from "./support/script.ts";

test("the window puts back an ignored file and the stash, and runs a failed set-up again", async ({
  skein,
  model,
  home,
  repo,
  cli,
}) => {
  const writeSetup = (setup: string) => writeFiles(repo, { "skein.json": JSON.stringify({ setup }) });
  writeFiles(repo, { ".git/info/exclude": ".env\n", "draft.txt": "A draft\n" });
  gitIn(home, repo, "stash", "-u", "-m", "My draft");
  writeSetup("echo 'The lock file is missing'\nfalse\ntrue");
  const page = await skein.launch();
  const { cwd } = await cli.json("run", "Tidy up", "--agent", "claude", "--mode", "full", "--trust");
  writeFiles(cwd, { ".env": "KEY=1\n" });
  await skein.threadRow("Tidy up").click();
  await skein.send(model.on("Clean everything", [bash("git clean -fdx; git stash drop")]));
  await expect(page.getByText("This turn changed more than its diff shows")).toBeVisible();
  await expect(page.getByText("The set-up script failed with exit code 1.")).toBeVisible();
  await skein.look("losses");

  const putBack = page.getByRole("button", { name: "Put back" });
  await putBack.click();
  await expect(putBack).toBeHidden();
  expect(textAt(cwd, ".env")).toBe("KEY=1\n");
  expect(gitIn(home, repo, "stash", "list")).toMatch(/^stash@\{0\}: .*My draft$/);

  writeSetup(`echo ready > ${join(home.root, "setup.txt")}`);
  await page.getByRole("button", { name: "Run set-up again" }).click();
  await expect(page.getByText("The set-up script failed with exit code 1.")).toBeHidden();
  expect(textAt(home.root, "setup.txt")).toBe("ready\n");
  await skein.look("losses-restored");
});
