import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./support/home.ts";
import { fail, say } from "./support/script.ts";
import { expect, test } from "./support/window.ts";

test("a missing agent, a plain folder and a failing model each say so, and the prompt is kept", async ({
  skein,
  home,
  model,
}) => {
  const folder = join(home.path, "notes");
  writeFiles(folder, { "todo.txt": "Milk\n" });
  const page = await skein.launch({ env: { SKEIN_ZCODE_PATH: join(home.path, "nowhere/zcode.cjs") } });
  const prompt = "Sort the list";

  await test.step("the first screen tells of both agents", async () => {
    await expect(page.getByRole("heading", { name: "Welcome to Skein" })).toBeVisible();
    await expect(page.getByRole("region", { name: "Claude Code" })).toContainText("Ready");
    await expect(page.getByRole("region", { name: "ZCode" })).toContainText("Not found");
    await expect(page.getByRole("link", { name: "Get ZCode" })).toBeVisible();
  });

  await test.step("a plain folder becomes a repository only when the user agrees", async () => {
    const dialog = page.getByRole("dialog", { name: "This folder is not a git repository" });
    await skein.addProject(folder);
    await dialog.getByRole("button", { name: "Cancel" }).click();
    expect(existsSync(join(folder, ".git"))).toBe(false);
    await skein.addProject(folder);
    await dialog.getByRole("button", { name: "Run git init" }).click();
    await expect(page.getByRole("heading", { name: "notes" })).toBeVisible();
    expect(existsSync(join(folder, ".git"))).toBe(true);
  });

  await test.step("the missing agent takes no prompt", async () => {
    await page.getByRole("radio", { name: "ZCode not ready" }).check();
    await skein.composer.fill(prompt);
    await skein.composer.press("Enter");
    await expect(page.getByRole("alert")).toContainText("ZCode");
    await expect(skein.composer).toHaveValue(prompt);
    await expect(skein.threadRow(prompt)).toHaveCount(0);
  });

  await test.step("a failing model gives its reason, and Retry runs the same prompt", async () => {
    model.on(prompt, [fail(400, "This model is switched off")]);
    await page.getByRole("radio", { name: "Claude Code" }).check();
    await skein.composer.press("Enter");
    await expect(skein.turnEnd(1).getByRole("alert")).toContainText(/HTTP 400.*This model is switched off/s);
    await expect(skein.threadRow(prompt)).toContainText("Failed");

    model.on(prompt, [say("Sorted.")]);
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(skein.timeline).toContainText(/Sort the list.*Sorted\./s);
    await expect(skein.timeline.getByRole("alert")).toHaveCount(0);
  });
});
