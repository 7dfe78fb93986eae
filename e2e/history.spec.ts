import { execFileSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "./support/command-test.ts";
import { makeRepository } from "./support/command.ts";
import { textAt } from "./support/home.ts";
import { ownAgent } from "./support/own-sessions.ts";
import { bash, say, think } from "./support/script.ts";

/** The marked text, the row that holds it, and whether it can be seen. */
function currentMatch(page: Page) {
  return page.evaluate(() => {
    const [range] = CSS.highlights.get("current-match") ?? [];
    if (!range) return null;
    const { x, y, width, height } = range.getBoundingClientRect();
    const row = range.startContainer.parentElement.closest("[data-message]");
    const inView = row?.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    return { text: String(range), row: row?.textContent, inView };
  });
}

async function expectAccessible(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}

test("the command imports and searches", async ({ cli, home, model, repo }) => {
  const zcode = await ownAgent(home, "zcode");
  await zcode.converse(repo, ["Hello", model.on("Why so slow", [say("getUserById 没有使用缓存。")])]);
  await zcode.dispose();

  expect(await cli.json("import", "zcode")).toEqual({ imported: 1, updated: 0, skipped: 0 });
  expect((await cli("import", "zcode")).stdout).toBe("Imported 0, updated 0, skipped 1.\n");
  const [{ id: thread }] = await cli.json("list");
  const hits = [{ thread, turn: 2, excerpt: "getUserById 没有使用缓存。" }];
  expect(await cli.json("search", "缓存")).toEqual(hits);
  expect(await cli.json("search", "userby", "--repo", repo)).toEqual(hits);
  expect(await cli.json("search", "userby", "--repo", makeRepository(home, "other", { a: "" }))).toEqual([]);
  expect((await cli("search", "why", "slow")).stdout).toBe(`${thread}  turn 2  Why so slow\n`);
  expect(await cli("search", " ")).toMatchObject({ exitCode: 2 });
  expect(await cli("import", "nobody")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("no agent") });
});

test("the window offers an import, and searches, finds and exports", async ({ skein, home, model, repo }) => {
  const gone = join(home.root, "old-site");
  mkdirSync(gone);
  const filler = "The totals are summed in cents and rounded once, at the very end. ".repeat(6);
  const prompts = Array.from({ length: 26 }, (_, index) => model.on(`Step <${index + 1}>`, [say(filler)]));
  const code = "```js\nconst total = applyCoupon(cart);\n```";
  model.on(prompts[1], [think("Look first."), bash("ls")], [say(`${filler}\n\n优惠券 goes through:\n\n${code}`)]);
  model.on(prompts[25], [say("One coupon, and then a **second Coupon**.")]);
  const claude = await ownAgent(home, "claude");
  await claude.converse(repo, prompts);
  await claude.converse(gone, ["Add a coupon banner"]);
  await claude.dispose();
  rmSync(gone, { recursive: true });

  const page = await skein.launch();
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const offer = page.getByRole("region", { name: "Bring your history" });
  const card = page.getByRole("region", { name: "Claude Code import" });

  await test.step("the offer, a cancelled import and a whole one", async () => {
    await expect(offer).toContainText("2 sessions to import");
    await expect(offer).not.toContainText("ZCode");
    await skein.look("import");
    // Reading a pipe waits for its writer, which holds the import for as long as the test needs.
    const pipe = join(home.path, ".claude/projects/held", `${crypto.randomUUID()}.jsonl`);
    mkdirSync(join(pipe, ".."));
    execFileSync("mkfifo", [pipe]);
    await button("Import from Claude Code").click();
    await expect(card.getByRole("progressbar")).toBeVisible();
    await offer.getByRole("button", { name: "Cancel" }).click();
    await expect(offer.getByRole("button", { name: "Cancel" })).toBeDisabled();
    const writer = openSync(pipe, "w");
    rmSync(pipe);
    closeSync(writer);
    await expect(offer).toContainText("Cancelled with 0 imported. 2 sessions to import.");

    await button("Import from Claude Code").click();
    await expect(card).toContainText("2 imported.");
    await expect(skein.threadRow("Step <1>")).toBeVisible();
    await button("1 problem").click();
    await expect(page.getByRole("region", { name: "Problems" })).toContainText(`There is no folder at ${gone}`);
    await expectAccessible(page);
    await button("Import from Claude Code").click();
    await expect(page.getByRole("dialog", { name: "Settings" })).toContainText("Nothing was new.");
    await page.keyboard.press("Escape");
  });

  await test.step("search jumps to a turn that was not loaded", async () => {
    await page.keyboard.press("ControlOrMeta+Shift+F");
    const field = page.getByRole("combobox", { name: "Search every thread" });
    await expect(field).toBeFocused();
    await field.fill("coupon");
    await expect(page.getByRole("option")).toHaveText([/coupon banner/, /turn 26/, /turn 2 /]);
    await expectAccessible(page);
    await field.press("ArrowUp");
    await field.press("Enter");
    await expect
      .poll(() => currentMatch(page))
      .toMatchObject({ text: "Coupon", row: expect.stringContaining("applyCoupon"), inView: true });

    await page.getByRole("button", { name: /^Search/ }).click();
    await field.fill("优惠");
    await expect(page.getByRole("option")).toHaveCount(1);
    await page.getByRole("option").click();
    await expect.poll(() => currentMatch(page)).toMatchObject({ text: "优惠", inView: true });
  });

  await test.step("the thread opens again where it was being read", async () => {
    await skein.threadRow("Add a coupon banner").click();
    await skein.threadRow("Step <1>").click();
    await expect(skein.turnEnd(2)).toBeInViewport();
    // The list holds on to that place while its rows are still being measured.
    await expect(async () => {
      if (await button("Jump to the latest").isVisible()) await button("Jump to the latest").click({ timeout: 2000 });
      await expect(skein.turnEnd(26)).toBeInViewport({ timeout: 2000 });
    }).toPass();
  });

  await test.step("find steps through the whole thread", async () => {
    await skein.threadRow("Add a coupon banner").click();
    await expect(page.getByText("The project has no git repository")).toBeVisible();
    await skein.threadRow("Step <1>").click();
    await expect(skein.turnEnd(26)).toContainText("imported");
    await page.keyboard.press("ControlOrMeta+F");
    await page.keyboard.type("coupon");
    const bar = page.getByRole("search");
    await expect(bar).toContainText("3 of 3");
    await expect.poll(() => currentMatch(page)).toMatchObject({ text: "Coupon", inView: true });
    await page.keyboard.press("Shift+Enter");
    await expect.poll(() => currentMatch(page)).toMatchObject({ text: "coupon", inView: true });
    await button("Previous match").click();
    await expect(bar).toContainText("1 of 3");
    await expect
      .poll(() => currentMatch(page))
      .toMatchObject({ row: expect.stringContaining("applyCoupon"), inView: true });
    await button("Next match").click();
    await expect
      .poll(() => currentMatch(page))
      .toMatchObject({ row: expect.stringContaining("One coupon"), inView: true });
    await page.keyboard.press("Escape");
    await expect(skein.composer).toBeFocused();
    await expect.poll(() => currentMatch(page)).toBeNull();
  });

  await test.step("the thread goes on, and is exported", async () => {
    await skein.send(model.on("Sum it up", [say("All summed.")]));
    await expect(skein.turnEnd(27)).toBeVisible();
    expect(model.lastRequest("Sum it up").text).toContain("applyCoupon");
    const file = join(home.root, "thread.md");
    await skein.app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, file);
    await page.getByRole("main").getByRole("button", { name: "Thread actions" }).click();
    await page.getByRole("menuitem", { name: "Export as Markdown" }).click();
    await expect
      .poll(() => textAt(file) ?? "")
      .toMatch(/^# Step <1>\n\n## Turn 1\n.*applyCoupon.*## Turn 27.*All summed/s);
  });
});
