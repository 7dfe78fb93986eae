import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { commandIn } from "./support/command.ts";
import { textAt, writeFiles } from "./support/home.ts";
import { edit, read, say, write } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();

const cart = (sum: string) =>
  `export function total(items) {\n  return items.reduce((sum, item) => sum + ${sum}, 0);\n}\n`;
const rewrite = (sum: string, answer: string) => [[read("cart.js")], [write("cart.js", cart(sum))], [say(answer)]];

test("a race is judged, its winner reviewed, and it lands together with a thread that conflicts", async () => {
  const { model } = skein;
  const files = { "cart.js": cart("item.price"), "skein.json": '{ "check": "grep -n quantity cart.js" }' };
  const repo = await skein.openProject(files, { trust: true });
  const column = (name: string) => skein.page.getByRole("region", { name, exact: true });

  await test.step("ZCode races Claude Code", async () => {
    const ofZCode = (request) => request.model.startsWith("GLM");
    model.on(
      "Fix the cart total",
      [read("cart.js")],
      (request) => [
        edit("cart.js", "item.price", ofZCode(request) ? "item.price * item.quantity" : "Number(item.price)"),
      ],
      (request) => [
        say(ofZCode(request) ? "The total ignored the quantity. It now multiplies." : "Prices are numbers now."),
      ],
    );
    await skein.page.getByRole("radio", { name: "ZCode" }).check();
    await skein.press("Race");
    await expect(skein.page.getByRole("combobox", { name: "Rival 1" })).toContainText("Claude Code");
    await skein.composer.fill("Fix the cart total");
    await skein.look("race-start");
    await skein.composer.press("Enter");

    await expect(skein.button("Passed", column("ZCode"))).toBeVisible();
    await expect(skein.button("Failed, exit 1", column("Claude Code"))).toBeVisible();
    await expect(column("ZCode").locator("[data-line]", { hasText: "item.quantity" })).toBeVisible();
    await expect(column("Claude Code")).toContainText(/Time[\d.]+s.*Tokens[\d.]+K in/);
    await expect(skein.page.getByRole("navigation").getByRole("img", { name: "In a race" })).toHaveCount(2);
    await skein.look("race");
    await skein.press("Passed", column("ZCode"));
    await expect(skein.page.getByRole("dialog")).toContainText("2:  return items.reduce");
    await skein.page.keyboard.press("Escape");

    await skein.press("Keep this one", column("ZCode"));
    await skein.confirm("Keep");
    await expect(skein.button(/^Archived/)).toContainText("1");
  });

  await test.step("the winner fixes a comment", async () => {
    const review = skein.page.getByRole("complementary", { name: "Review" });
    await skein.press("Review", skein.turnEnd(1));
    await review.locator("[data-line]", { hasText: "item.quantity" }).hover({ position: { x: 30, y: 5 } });
    await review.locator("[data-utility-button]:visible").click();
    await review.getByRole("textbox", { name: "Comment" }).fill("Quantity may be missing");
    await skein.press("Done", review);
    model.on("Quantity may be missing", ...rewrite("item.price * (item.quantity ?? 1)", "It defaults to 1."));
    await skein.press("Send 1 comment");
    await expect(skein.turnEnd(2)).toContainText("cart.js");
    await skein.press("Close review");
  });

  await test.step("the radar flags a third thread", async () => {
    await skein.openThread("Claude Code", model.on("Add tax", ...rewrite("item.price * 1.2", "Tax is added.")));
    for (const title of ["Add tax", "Fix the cart total"])
      await expect(skein.threadRow(title)).toContainText(/conflict/i);
    await skein.press("Conflicts", skein.page.getByRole("main"));
    await expect(skein.page.getByRole("region", { name: "With “Fix the cart total”" })).toContainText("cart.js");
    await skein.look("radar");
    const conflicts = await commandIn(skein.home, repo).json("conflicts");
    expect(conflicts).toEqual([{ a: expect.any(String), b: expect.any(String), files: ["cart.js"] }]);
    await skein.press("Open that thread");
  });

  await test.step("both land, around the user's uncommitted work", async () => {
    const land = async (message: string) => {
      await skein.dialog.getByRole("textbox").fill(message);
      await skein.press("Land", skein.dialog);
      await expect(skein.dialog).toContainText("main has all of this thread's work");
      await skein.press("Close", skein.dialog);
    };
    writeFiles(repo, { "notes.txt": "Mine\n" });
    await expect(skein.page.getByRole("heading", { name: "Fix the cart total" })).toBeVisible();
    await skein.press("Land");
    await land("Count the quantity");
    expect(textAt(repo, "cart.js")).toBe(cart("item.price * (item.quantity ?? 1)"));

    await skein.threadRow("Add tax").click();
    await skein.press("Land");
    await expect(skein.dialog).toContainText(/Conflicts with main in:\s*cart.js/);
    const merged = "item.price * (item.quantity ?? 1) * 1.2";
    model.on("Resolve the conflicts with main", ...rewrite(merged, "Both changes are kept."));
    await skein.press("Ask the agent to resolve");
    await expect(skein.turnEnd(2)).toBeVisible();
    await expect(skein.threadRow("Add tax")).not.toContainText(/conflict/i);
    await skein.press("Land");
    await land("Add tax");

    expect([textAt(repo, "cart.js"), skein.git(repo, "status", "-s")]).toEqual([cart(merged), "?? notes.txt"]);
    expect(skein.git(repo, "log", "--format=%s")).toBe("Add tax\nCount the quantity\nStart");
    expect(existsSync(join(repo, ".git/MERGE_HEAD"))).toBe(false);
  });
});
