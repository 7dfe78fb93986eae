import { createRequire } from "node:module";
import { join } from "node:path";
import { _electron, test as base, type ElectronApplication, expect, type Page } from "@playwright/test";
import { gitIn, makeRepository } from "./command.ts";
import { createHome, type Home } from "./home.ts";
import { type ScriptedModel, startModel } from "./model.ts";

const appFolder = join(import.meta.dirname, "../..");
const actionTimeoutMs = 60_000;

export const display = { DISPLAY: process.env.DISPLAY ?? "", XAUTHORITY: process.env.XAUTHORITY ?? "" };
/** The checkout's app: the program, then its arguments. */
export const builtApp = () => [createRequire(import.meta.url)("electron"), appFolder];
// Chromium refuses to start its sandbox as root.
export const sandboxArgs = process.getuid?.() === 0 ? ["--no-sandbox"] : [];

/** The real window, and the steps that most tests share. `page` changes with each launch. */
export class Skein {
  app: ElectronApplication;
  page: Page;
  readonly errors: string[] = [];
  readonly home: Home;

  constructor(home: Home) {
    this.home = home;
  }

  /** `env` adds to the home's environment, and `args` to the command line. */
  async launch({ env = {}, args = [], command = builtApp() } = {}) {
    this.app = await _electron.launch({
      executablePath: command[0],
      args: [...command.slice(1), ...sandboxArgs, ...args],
      chromiumSandbox: true,
      env: { ...this.home.env, ...display, ...env },
      // Leaves the colour scheme to the app.
      colorScheme: null,
    });
    this.page = await this.app.firstWindow();
    this.page.setDefaultTimeout(actionTimeoutMs);
    this.page.on("pageerror", (error) => this.errors.push(error.stack ?? error.message));
    this.page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
    return this.page;
  }

  /** Makes every message box answer with this button, and lists each one's message in the app's `globalThis.asked`. */
  async willAnswer(button: string) {
    await this.app?.evaluate(({ dialog }, button) => {
      dialog.showMessageBox = async (...args) => {
        const { message, buttons } = args.at(-1);
        (globalThis.asked ??= []).push(message);
        return { response: buttons.indexOf(button), checkboxChecked: false };
      };
    }, button);
  }

  async quit() {
    // It may have ended already.
    await this.willAnswer("Stop and quit").catch(() => {});
    await this.app?.close();
    this.app = undefined;
  }

  /** Waits for the page that takes the dead one's place. `page` cannot follow that, so use `inPage` afterwards. */
  killRenderer() {
    return this.app.evaluate(({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      process.kill(webContents.getOSProcessId(), "SIGKILL");
      return new Promise((resolve) => webContents.once("did-finish-load", () => resolve(null)));
    });
  }

  inPage(code: string) {
    return this.app.evaluate(
      ({ BrowserWindow }, code) => BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(code),
      code,
    );
  }

  async relaunch(options = {}) {
    await this.quit();
    return this.launch(options);
  }

  git(folder: string, ...args: string[]) {
    return gitIn(this.home, folder, ...args);
  }

  createRepository(files: Record<string, string> = { "README.md": "# Shop\n" }, name = "shop") {
    return makeRepository(this.home, name, files);
  }

  /** With SKEIN_SCREENS set to a folder, saves how the window looks in each theme, small and large. */
  async look(name: string) {
    if (!process.env.SKEIN_SCREENS) return;
    for (const [width, height] of [
      [900, 600],
      [1440, 900],
    ]) {
      await this.resize(width, height);
      for (const colorScheme of ["dark", "light"] as const) {
        await this.page.emulateMedia({ colorScheme });
        await this.page.waitForTimeout(300);
        await this.page.screenshot({ path: join(process.env.SKEIN_SCREENS, `${name}-${colorScheme}-${width}.png`) });
      }
    }
    await this.page.emulateMedia({ colorScheme: null });
  }

  async resize(width: number, height: number) {
    await this.app.evaluate(
      ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
      [width, height],
    );
    await this.page.waitForFunction((wanted) => `${innerWidth} ${innerHeight}` === wanted, `${width} ${height}`);
  }

  /** Makes the system's folder picker answer with this folder. */
  async willPick(folder: string) {
    await this.app.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
    }, folder);
  }

  async addProject(folder: string) {
    await this.willPick(folder);
    await this.page.getByRole("button", { name: "Add project" }).last().click();
  }

  get composer() {
    return this.page.getByRole("textbox", { name: "Message", exact: true });
  }

  get timeline() {
    return this.page.getByRole("region", { name: "Conversation" });
  }

  /** A thread's row in the sidebar. Its text includes its status. */
  threadRow(title: string) {
    return this.page.getByRole("navigation").getByRole("listitem").filter({ hasText: title });
  }

  /** The end of a finished turn: its changed files, outcome and actions. */
  turnEnd(number: number) {
    return this.page.getByRole("group", { name: `End of turn ${number}`, exact: true });
  }

  /** Picks from a drop-down list, by the start of the option's name. */
  async choose(label: string, option: string) {
    await this.page.getByRole("combobox", { name: label, exact: true }).click();
    await this.page
      .getByRole("option")
      .filter({ hasText: new RegExp(`^${RegExp.escape(option)}`) })
      .first()
      .click();
  }

  async send(text: string) {
    await this.composer.fill(text);
    await this.composer.press("Enter");
    await expect(this.composer).toHaveValue("");
  }

  /** `agent` is the name shown, such as "ZCode", and `mode` too, such as "Ask". */
  async startThread(agent: string, text: string, { mode = "" } = {}) {
    await this.page.getByRole("button", { name: "New thread", exact: true }).click();
    await this.page.getByRole("radio", { name: agent }).check();
    if (mode) await this.choose("Mode", mode);
    await this.send(text);
    await expect(this.timeline).toBeVisible();
  }

  /** The folder in which the open thread works. */
  threadFolder() {
    return this.page.locator("[data-folder]").getAttribute("data-folder");
  }
}

/** `skein` is not launched yet, so that a test can prepare its home first. Any error in the page fails the test. */
export const test = base.extend<{ model: ScriptedModel; home: Home; skein: Skein }>({
  async model({}, use) {
    const model = await startModel();
    await use(model);
    model.close();
  },
  async home({ model }, use) {
    const home = createHome(model.url);
    await use(home);
    home.remove();
  },
  async skein({ home }, use, testInfo) {
    const skein = new Skein(home);
    await use(skein);
    if (testInfo.status !== testInfo.expectedStatus) {
      await skein.page?.screenshot({ path: testInfo.outputPath("failure.png") }).catch(() => {});
    }
    await skein.quit();
    expect(skein.errors).toEqual([]);
  },
});

export { expect };
