import { AxeBuilder } from "@axe-core/playwright";
import { textAt, writeFiles } from "./support/home.ts";
import { bash, fail, say, wait, write } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";
import { expect, test } from "./support/window.ts";

// One story, in which each test goes on from the one before.
test.describe.configure({ mode: "serial" });

const skein = shareWindow();
const press = (keys: string) => skein.page.keyboard.press(keys);
const heading = (name: string) => skein.page.getByRole("heading", { name, level: 1 });

async function command(text: string) {
  await press("Control+k");
  await expect(skein.page.getByRole("combobox", { name: "Command or thread" })).toBeFocused();
  await skein.page.keyboard.type(text);
  await press("Enter");
}

async function send(text: string) {
  await expect(skein.composer).toBeFocused();
  await skein.page.keyboard.insertText(text);
  await press("Enter");
}

async function startThread(prompt: string, ...replies) {
  await press("Control+n");
  await expect(skein.page.getByRole("radio", { name: "Claude Code" })).toBeChecked();
  await send(skein.model.on(prompt, ...replies));
  await expect(heading(prompt)).toBeVisible();
}

async function tabTo(target, key = "Tab") {
  await expect(target).toBeVisible();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await press(key);
  }
  throw new Error(`${target} cannot be reached with ${key}`);
}

async function audit(name: string) {
  const { page } = skein;
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    // Legacy mode needs no second page, which Electron cannot open.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"], preload: false })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
  await page.emulateMedia({ colorScheme: null });
  await skein.look(name);
}

test("the main flow works by keyboard alone", async () => {
  const { page, dialog } = skein;
  writeFiles(skein.home.path, { ".bashrc": "PS1='\\[\\e[32m\\]storefront\\[\\e[0m\\] $ '\n" });
  const actions = ["dev", "test"].map((name) => ({ name, command: `npm run ${name}` }));
  const files = { "src/cart.ts": "export const total = 0;\n", "skein.json": JSON.stringify({ actions }) };
  await skein.willPick(skein.createRepository(files, "storefront"));
  await expect(skein.button("Add project").last()).toBeVisible();
  await audit("first-start");
  await press("Control+o");
  await tabTo(skein.button("Trust project"));
  await press("Enter");
  await expect(dialog).toBeHidden();

  await press("Control+,");
  await tabTo(page.getByRole("combobox", { name: "Default agent" }));
  await audit("settings");
  await press("Enter");
  await expect(page.getByRole("option", { name: "The last one used" })).toBeFocused();
  await tabTo(page.getByRole("option", { name: "Claude Code" }), "ArrowDown");
  await press("Enter");
  await expect(page.getByRole("combobox", { name: "Default agent" })).toBeFocused();
  await press("Escape");
  await expect(dialog).toBeHidden();
  await audit("new-thread");

  const answer = "The total ignored quantities. It is mended in `src/cart.ts:1`, and the tests pass.";
  await startThread(
    "Fix the cart total",
    [write("src/cart.ts", "export const total = 1;\n")],
    [bash("touch tested")],
    [say(answer)],
  );
  await expect(skein.threadRow("Fix the cart total")).toContainText("Waiting");
  await audit("approval");
  await tabTo(skein.button(/^Allow( once)?$/), "Shift+Tab");
  await press("Enter");
  await expect(skein.turnEnd(1)).toBeVisible();
  expect(textAt(await skein.threadFolder(), "tested")).toBe("");
  await press("Control+d");
  await expect(page.getByRole("complementary")).toContainText("total = 1");
  await audit("review");
  await press("Control+d");

  await command("commit");
  await expect(dialog).toContainText("Land on main");
  await expect(skein.button("Land", dialog)).toBeEnabled();
  await audit("land");
  await press("Escape");
  await command("pin");
  await expect(skein.threadRow("Fix the cart total").getByRole("img", { name: "Pinned" })).toBeVisible();
  await press("Control+/");
  await expect(dialog).toContainText("Next thread that needs youCtrl+J");
  await audit("shortcuts");
  await press("Escape");
});

test("Enter confirms what an input method composes, and sends nothing", async () => {
  await press("Control+l");
  const session = await skein.page.context().newCDPSession(skein.page);
  await session.send("Input.imeSetComposition", { text: "ni hao", selectionStart: 6, selectionEnd: 6 });
  await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await session.send("Input.insertText", { text: "你好" });
  await expect(skein.composer).toHaveValue("你好");
  const paragraphs = Array.from({ length: 80 }, (_, index) => `Paragraph ${index + 1} of the answer.`);
  skein.model.on("你好", [say(paragraphs.join("\n\n"))]);
  await press("Enter");
  await expect(skein.turnEnd(2)).toBeVisible();
  await expect(skein.timeline).not.toContainText("ni hao");
});

test("the sidebar, notifications and the badge tell what needs the user", async () => {
  const { page, app } = skein;
  await app.evaluate(({ app, BrowserWindow, Notification }) => {
    const seen = (globalThis.seen = { notes: [], badge: 0 });
    BrowserWindow.getAllWindows()[0].isFocused = () => false;
    app.setBadgeCount = (count) => Boolean((seen.badge = count));
    Notification.prototype.show = function () {
      seen.notes.push(this);
    };
  });
  const notes = () => app.evaluate(() => globalThis.seen.notes.map(({ title, body }) => `${title}: ${body}`));
  const plan = `Search needs three pieces:

1. **An index** of each product's name and tags, built when the catalogue loads.
2. **A search box** in the header, which suggests products as you type.
3. **Add to cart** from a result, through \`src/cart.ts:1\`.

I'll start with the index.`;
  const gate = Promise.withResolvers<void>();
  await startThread(
    "Round the discounts",
    [write("src/cart.ts", "export const total = 2;\n")],
    [wait(gate.promise), say("Rounded.")],
  );
  await startThread("Translate the order emails", [fail(400, "The request was refused")]);
  await expect(skein.threadRow("Translate")).toContainText("Failed");
  await startThread("Upgrade the payment SDK", [bash("npm install payments@5")]);
  await expect(skein.threadRow("Upgrade")).toContainText("Waiting");
  await startThread("Add search to the catalogue", [say(plan), wait()]);
  gate.resolve();
  await expect(skein.threadRow("Round")).toContainText(/Conflict.*Unread/);
  await expect
    .poll(notes)
    .toEqual([
      "Translate the order emails: The turn failed",
      "Upgrade the payment SDK: Waiting for your answer",
      "Round the discounts: Finished",
    ]);
  await expect(skein.button("2 need you")).toBeVisible();
  await expect.poll(() => app.evaluate(() => globalThis.seen.badge)).toBe(2);

  await press("Control+Shift+L");
  await page.keyboard.type("conflict round");
  await expect(page.getByRole("navigation").getByRole("listitem")).toHaveText([/storefront/, /Round the discounts/]);
  await tabTo(skein.button(/^Round the discounts/));
  await expect(page.getByText("Conflicts with “Fix the cart total”").locator("..")).toContainText("src/cart.ts");
  await press("Control+Shift+L");
  await press("Escape");

  await press("Control+`");
  await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
  await page.keyboard.type("git status -sb && ls --color\n");
  await expect(page.getByRole("region", { name: "Terminal" })).toContainText("skein.json");
  await audit("terminal");
  await press("Control+`");
  await press("Control+k");
  await expect(page.getByRole("option", { name: "Run dev" })).toBeVisible();
  await audit("palette");
  await press("Escape");
  await expect(skein.composer).toBeFocused();
  await press("Control+.");
  await expect(skein.threadRow("Add search")).toContainText("Stopped");

  await press("Control+j");
  await expect(heading("Upgrade the payment SDK")).toBeVisible();
  await press("Control+j");
  await expect(heading("Round the discounts")).toBeVisible();
  await app.evaluate(() => globalThis.seen.notes[1].emit("click"));
  await expect(heading("Upgrade the payment SDK")).toBeVisible();

  await press("Control+,");
  await page.getByRole("switch", { name: "Notifications" }).click();
  await expect(page.getByRole("switch", { name: "Notifications" })).not.toBeChecked();
  await skein.press("storefront", skein.dialog);
  await expect(skein.dialog.getByLabel("Action 2 command")).toHaveValue("npm run test");
  await audit("project-settings");
  await press("Escape");
  await skein.press(/^Deny/);
  await expect(skein.turnEnd(1)).toBeVisible();
  expect(await notes()).toHaveLength(3);
});

test("the native menus run the same commands, and the usage page adds up the turns", async () => {
  const { app, dialog } = skein;
  const enabled = (id: string) =>
    app.evaluate(({ Menu }, id) => Menu.getApplicationMenu().getMenuItemById(id).enabled, id);
  await expect.poll(() => enabled("archive")).toBe(true);
  expect(await enabled("unarchive")).toBe(false);
  await app.evaluate(({ Menu }) => {
    Menu.prototype.popup = function () {
      globalThis.seen.roles = this.items.map(({ role }) => role);
    };
  });
  await skein.composer.click({ button: "right" });
  await expect.poll(() => app.evaluate(() => globalThis.seen.roles)).toContain("paste");

  await app.evaluate(({ Menu }) => Menu.getApplicationMenu().getMenuItemById("usage").click());
  await expect(dialog).toContainText(/[1-9][\d.K]* tokens in \d turns/);
  await dialog.getByRole("radio", { name: "By model" }).check();
  await expect(dialog.getByRole("rowheader")).toHaveText(/^Claude Code · /);
  await audit("usage");
  await dialog.getByRole("slider").focus();
  for (let presses = 0; presses < 3; presses++) await press("ArrowLeft");
  await expect(dialog).toContainText("0 tokens in 0 turns on");
  await press("Escape");
});

test("the reading place, a draft, pane sizes and the window's place survive a restart", async () => {
  const paragraph = () => skein.timeline.getByText("Paragraph 20 of");
  const bounds = () => skein.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  const splitter = () => skein.page.getByRole("separator", { name: "Resize the sidebar" });
  const place = { x: 40, y: 30, width: 1000, height: 700 };
  await skein.app.evaluate(({ BrowserWindow }, place) => BrowserWindow.getAllWindows()[0].setBounds(place), place);
  await skein.page.waitForFunction(() => innerWidth === 1000);
  await splitter().press("ArrowRight");
  await command("fix cart");
  await expect(skein.turnEnd(2)).toBeInViewport();
  await skein.composer.fill("Not sent yet");
  await skein.timeline.hover();
  await skein.page.mouse.wheel(0, -100);
  await expect(skein.button("Jump to the latest")).toBeVisible();
  await expect(async () => {
    await paragraph().evaluate((element) => element.scrollIntoView({ block: "center" }));
    await expect(paragraph()).toBeInViewport({ timeout: 1000 });
  }).toPass();
  const { y } = await paragraph().boundingBox();

  await skein.relaunch();
  await expect.poll(async () => Math.abs((await paragraph().boundingBox())?.y - y)).toBeLessThan(3);
  await expect(skein.composer).toHaveValue("Not sent yet");
  await expect(splitter()).toHaveAttribute("aria-valuenow", "280");
  expect(await bounds()).toEqual(place);
});
