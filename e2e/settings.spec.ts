import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "@playwright/test";
import { textAt, writeFiles } from "./support/home.ts";
import { startModel } from "./support/model.ts";
import { bash, say, wait } from "./support/script.ts";
import { shareWindow } from "./support/shared-window.ts";

const skein = shareWindow();
const field = (name: string) => skein.dialog.getByRole("spinbutton", { name });
const isDark = () => skein.page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches);
const toggle = (name: string) => skein.dialog.getByRole("switch", { name });

async function setNumber(name: string, value: string) {
  await field(name).fill(value);
  await field(name).press("Enter");
}

test("the theme and the defaults take effect, and a number out of range is not taken", async () => {
  await skein.openProject();
  await skein.openSettings("General");
  await skein.dialog.getByRole("radio", { name: "Dark" }).click();
  await expect.poll(isDark).toBe(true);
  await skein.dialog.getByRole("radio", { name: "Light" }).click();
  await expect.poll(isDark).toBe(false);
  await skein.choose("Default mode", "Full access");
  await skein.choose("Follow-up messages", "Steer");
  await setNumber("Silence notice", "0");
  await field("Silence notice").blur();
  await expect(field("Silence notice")).toHaveValue("180");
  await setNumber("Silence notice", "1");
  // Closing the settings saves what was typed.
  await field("Largest file in a checkpoint").fill("0.5");
  await skein.page.keyboard.press("Escape");
  await expect(skein.dialog).toBeHidden();

  const prompt = skein.model.on("Make a big file", [bash("head -c 600000 /dev/zero > big.bin")], [say("Hm"), wait()]);
  await skein.startThread("Claude Code", prompt);
  await expect(skein.timeline).toContainText("Hm");
  await expect(skein.composer).toHaveAttribute("placeholder", "Steer the running turn");
  const notice = await skein.page.getByText("The agent has been silent since").elementHandle();
  await skein.press("Keep waiting");
  // That notice goes, and the silence brings another.
  await notice.waitForElementState("hidden");
  await skein.press("Stop the turn");
  await expect(skein.turnEnd(1)).toContainText("Stopped");
  await expect(skein.turnEnd(1)).toContainText("big.bin: larger than the size cap");
  await skein.openSettings("General");
  await setNumber("Silence notice", "180");
  await skein.confirm("Close");
});

test("a setting survives a restart, and a window in which nothing has run quits too", async () => {
  await skein.openProject();
  await skein.openSettings("General");
  await skein.dialog.getByRole("radio", { name: "Dark" }).click();
  await expect.poll(isDark).toBe(true);
  for (const _ of ["after work", "after none"]) {
    await skein.relaunch();
    await expect.poll(isDark).toBe(true);
  }
});

test("the set-up script is saved in skein.json, and a broken file is named and left alone", async () => {
  const broken = '{\n  "setup": "make"\n  oops\n}\n';
  const project = skein.createRepository({ "skein.json": broken }, "scripted");
  await skein.addProject(project);
  await skein.confirm("Not now");
  await skein.openSettings(basename(project));
  await expect(skein.dialog.getByRole("alert")).toContainText("skein.json, line 3");
  const script = skein.dialog.getByRole("textbox", { name: "Set-up script" });
  await expect(script).toBeHidden();
  expect(textAt(project, "skein.json")).toBe(broken);

  writeFiles(project, { "skein.json": '{\n  // Ours\n  "setup": "make"\n}\n' });
  await skein.press("Read again");
  await expect(script).toHaveValue("make");
  await expect(skein.dialog.getByRole("list", { name: "Files that need trust" })).toHaveText("skein.json");
  await toggle("Trust this project").click();
  await expect(toggle("Trust this project")).toBeChecked();
  await script.fill("echo ready > ready.txt");
  await skein.page.keyboard.press("Escape");
  await expect.poll(() => textAt(project, "skein.json")).toBe('{\n  // Ours\n  "setup": "echo ready > ready.txt"\n}\n');
  expect(textAt(await skein.openThread("Claude Code", "Are you set up?"), "ready.txt")).toBe("ready\n");
});

test("pruning frees the disk of old checkpoints, and keeps the files", async () => {
  const project = await skein.openProject();
  const prompt = skein.model.on("Make noise", [bash("head -c 300000 /dev/urandom > noise.bin")]);
  const folder = await skein.openThread("Claude Code", prompt, { mode: "Full access" });
  await skein.runTurn(2, "Drop the noise", [bash("rm noise.bin; head -c 2048 /dev/zero > kept.bin")]);
  await skein.runTurn(3, "Thank you");
  await skein.openSettings(basename(project));
  const [checkpoints, worktrees] = [0, 1].map((index) => skein.dialog.getByRole("definition").nth(index));
  await expect(checkpoints).toHaveText(/^[23]\d\d(\.\d)? KB$/);
  await expect(worktrees).toHaveText(/^2\.\d KB$/);
  await expect(skein.button("Remove project")).toBeDisabled();

  await skein.press("Prune…");
  await skein.press("Delete checkpoints");
  await expect(skein.dialog).toContainText("There was nothing to prune.");
  await skein.choose("Checkpoints to prune", "Of any age");
  await skein.press("Prune…");
  await expect(skein.dialog).toContainText("deletes the checkpoints of all turns and restores");
  await skein.press("Delete checkpoints");
  await expect(skein.dialog).toContainText(/Deleted \d checkpoints?\./);
  await expect(checkpoints).toHaveText(/^([\d,]+ B|\d\d?(\.\d)? KB)$/);
  await skein.confirm("Close");
  await expect(skein.turnEnd(1)).toContainText("checkpoint pruned");
  expect(textAt(folder, "kept.bin")).toHaveLength(2048);
});

test("removing a project leaves its folder", async () => {
  const project = await skein.openProject();
  await skein.openSettings(basename(project));
  await skein.press("Remove project");
  await expect(skein.button(basename(project), skein.dialog)).toBeHidden();
  await skein.confirm("Close");
  await expect(skein.button(basename(project))).toBeHidden();
  expect(textAt(project, "README.md")).toBe("# Shop\n");
});

test("a Coding Plan key and a Claude Code profile reach their endpoint, and never the page or the protocol log", async () => {
  const endpoint = await startModel();
  const data = skein.home.env.SKEIN_HOME;
  const keys = { plan: "dummy-plan-key-1234", profile: "dummy-profile-key-5678" };
  const card = (name: string) => skein.dialog.getByRole("region", { name, exact: true });
  async function fillIn(values: Record<string, string>) {
    for (const [label, value] of Object.entries(values))
      await skein.dialog.locator("input").and(skein.dialog.getByLabel(label)).fill(value);
    await skein.press("Save");
  }
  try {
    await skein.openProject();
    await skein.openSettings("General");
    await toggle("Protocol log").click();
    await skein.app.evaluate(({ shell }) => void (shell.showItemInFolder = (path) => (globalThis.revealed = path)));
    await skein.press("Show logs");
    await expect.poll(() => skein.app.evaluate(() => globalThis.revealed)).toBe(join(data, "logs"));
    expect(existsSync(join(data, "logs"))).toBe(true);

    await skein.press("Agents", skein.dialog);
    await expect(card("ZCode")).toContainText(/4\.2\.4.*Ready.*zcode\.cjs/);
    await expect(skein.button("Check again")).toBeEnabled();
    const config = ".zcode/v2/provider_config.json";
    writeFiles(skein.home.path, { [config]: textAt(skein.home.path, config).replace(',"GLM-5.3-Flash"', "") });
    await skein.press("Check again");
    await expect(card("ZCode")).toContainText("Ready · 1 model");
    await skein.press("Z.ai Coding Plan");
    await expect(card("ZCode")).toContainText("Start Plan cannot be used");
    await fillIn({ "API key": "two words", Endpoint: endpoint.url });
    await expect(card("ZCode").getByRole("alert")).toContainText("That is not an API key");
    await expect(card("ZCode").getByRole("link")).toHaveAttribute("href", /z\.ai\/manage-apikey\/apikey-list$/);
    await fillIn({ "API key": keys.plan });
    await expect(card("ZCode").getByRole("listitem")).toContainText(new URL(endpoint.url).host);
    await skein.press("Another endpoint");
    await fillIn({ Name: "Lab", "Base URL": endpoint.url, "API key": keys.profile, Models: "lab-large" });
    await expect(card("Claude Code").getByRole("listitem")).toContainText("Lab");
    await skein.confirm("Close");

    await skein.page.getByRole("radio", { name: "Claude Code" }).check();
    await skein.choose("Model", "lab-large");
    endpoint.on("Use the profile", [say(`Your key is ${keys.profile}.`)]);
    await skein.openThread("Claude Code", "Use the profile");
    await expect(skein.timeline).toContainText("Your key is");
    const headers = JSON.stringify(endpoint.lastRequest("Use the profile").headers);
    expect(headers).toContain(keys.profile);
    expect(headers).not.toContain(skein.home.env.ANTHROPIC_API_KEY);
    const page = await skein.page.evaluate(() => document.body.outerHTML + JSON.stringify(localStorage));

    await skein.press("New thread");
    await skein.page.getByRole("radio", { name: "ZCode" }).check();
    await skein.page.getByRole("combobox", { name: "Model" }).click();
    await skein.page.getByRole("group", { name: "Z.ai Coding Plan" }).getByRole("option").first().click();
    await skein.openThread("ZCode", "Use the plan");
    expect(JSON.stringify(endpoint.lastRequest("Use the plan").headers)).toContain(keys.plan);

    const log = textAt(data, "logs/protocol.log");
    for (const prompt of ["Use the profile", "Use the plan"]) expect(log).toContain(prompt);
    for (const key of Object.values(keys)) expect((page + log).includes(key), key).toBe(false);
    expect(statSync(join(data, "agents/zcode/plan-keys.json")).mode & 0o077).toBe(0);

    await skein.openSettings("Agents");
    // Saving a preset sends nothing to its endpoint.
    for (const [preset, host] of Object.entries({ "Z.ai": "api.z.ai", BigModel: "open.bigmodel.cn" })) {
      await skein.press(`GLM through ${preset}`);
      await fillIn({ "API key": keys.profile });
      await expect(card("Claude Code").getByRole("listitem").filter({ hasText: host })).toBeVisible();
    }
    await skein.look("agents");
    for (const name of ["Lab", "Z.ai", "BigModel", "Z.ai Coding Plan"]) await skein.press(`Remove ${name}`);
    await expect(skein.dialog.getByRole("listitem")).toHaveCount(0);
    expect(textAt(data, "agents/zcode/plan-keys.json")).not.toContain(keys.plan);
    await skein.confirm("Close");
  } finally {
    endpoint.close();
  }
});
