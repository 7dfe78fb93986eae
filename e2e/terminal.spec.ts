import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isAlive } from "../electron/engine/agents/testing/processes.ts";
import { textAt } from "./support/home.ts";
import { say } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";
import { expect, test } from "./support/window.ts";

const skein = shareWindow();
const panel = () => skein.page.getByRole("region", { name: "Terminal" });
const screen = () => panel().locator(".xterm-rows");

async function type(line: string) {
  await expect(panel().getByRole("textbox")).toBeFocused();
  await skein.page.keyboard.insertText(line);
  await skein.page.keyboard.press("Enter");
}

test("a terminal outlives a switch of threads, a reload and a flood", async () => {
  const { page } = skein;
  await skein.openProject();
  const folder = await skein.openThread("Claude Code", skein.model.on("Say hello", [say("Hello.")]));
  await page.keyboard.press("Control+`");
  await type('word=kept; echo "port-$((SKEIN_PORT > 0))"; pwd > where.txt');
  await expect(screen()).toContainText("port-1");
  await expect.poll(() => textAt(folder, "where.txt")).toBe(`${folder}\n`);

  // The shell's own keys stay the shell's.
  await page.keyboard.insertText("oops");
  await page.keyboard.press("Control+u");
  await type("echo $word-1");
  await expect(screen()).toContainText("kept-1");

  await page.keyboard.press("Control+Shift+T");
  await expect(skein.button("Shell 2")).toHaveAttribute("aria-current", "true");
  await type("yes $((6 * 7))-flood");
  await expect(screen()).toContainText("42-flood");
  await page.keyboard.press("Control+Shift+P");
  await page.getByRole("combobox", { name: "Command or thread" }).fill("new thread");
  await page.keyboard.press("Enter");
  await expect(panel()).toBeHidden();
  await page.keyboard.press("Control+]");
  await panel().click();
  await page.keyboard.press("Control+c");
  await expect(screen()).toContainText("^C");
  await type("exit 0");
  await expect(skein.button("Shell 2")).toBeHidden();

  await page.reload();
  await expect(screen()).toContainText("kept-1");
  await panel().click();
  await type("echo $word-2");
  await expect(screen()).toContainText("kept-2");
  await skein.press("Close Shell 1");
  await expect(panel()).toBeHidden();
  await expect(skein.composer).toBeFocused();
});

test("actions, the check command and the editor are set up in the settings, and paths are links", async () => {
  const { page, dialog, home } = skein;
  const project = await skein.openProject({ "src/cart.ts": "\n", "notes.md": "\n" });
  const answer = "See `src/cart.ts:12`, notes.md:3 and [the cart](src/cart.ts#L5), not `src/gone.ts` or `../x.ts`.";
  const folder = await skein.openThread("Claude Code", skein.model.on("Where is it?", [say(answer)]));
  const [editor, log] = [join(home.path, "bin/code"), join(home.path, "opened")];
  mkdirSync(join(home.path, "bin"));
  writeFileSync(editor, `#!/bin/sh\necho "$@" > ${log}\n`, { mode: 0o755 });

  await skein.press("Project actions");
  await page.getByRole("menuitem", { name: "Add an action" }).click();
  await dialog.getByLabel("Check command").fill("npm test");
  await skein.press("Add action");
  await page.keyboard.type("dev");
  await dialog.getByLabel("Action 1 command").fill("echo serving-$((1 + 1)); sleep 600");
  await page.keyboard.press("Enter");
  const actions = [{ name: "dev", command: "echo serving-$((1 + 1)); sleep 600" }];
  await expect.poll(() => JSON.parse(textAt(project, "skein.json"))).toEqual({ check: "npm test", actions });
  await skein.press("General");
  await dialog.getByLabel("Editor").fill(editor);
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText(`Files open in ${editor}`);
  await page.keyboard.press("Escape");

  await skein.press("Run dev");
  await skein.confirm("Trust project");
  await skein.press("Run dev");
  await expect(screen()).toContainText("serving-2");
  await page.keyboard.press("Control+c");
  await expect(screen()).toContainText("Ended with exit code 130");

  const links = skein.timeline.getByRole("link");
  await expect(links).toHaveText(["src/cart.ts:12", "notes.md:3", "the cart"]);
  for (const [index, place] of ["src/cart.ts:12", "notes.md:3", "src/cart.ts:5"].entries()) {
    await links.nth(index).click();
    await expect.poll(() => textAt(log)).toBe(`--goto ${join(folder, place)}\n`);
  }
  await skein.press("Open in editor");
  await expect.poll(() => textAt(log)).toBe(`${folder}\n`);
});

test("what a terminal started ends when the engine is killed", async () => {
  await skein.openProject();
  const folder = await skein.openThread("Claude Code", skein.model.on("Say goodbye", [say("Goodbye.")]));
  await skein.press("Terminal");
  await type("nohup sleep 600 & echo $$ $! > pids; echo started-$?");
  await expect(screen()).toContainText("started-0");
  const pids = textAt(folder, "pids").trim().split(" ").map(Number);
  expect(pids.filter(isAlive)).toEqual(pids);
  process.kill(await skein.app.evaluate(() => process.pid), "SIGKILL");
  skein.app = undefined;
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});
