import { expect, test } from "@playwright/test";
import { createHome } from "./home.ts";
import { type ScriptedModel, startModel } from "./model.ts";
import type { Reply } from "./script.ts";
import { Skein } from "./window.ts";

/** The window that the tests of one file share, each in a project of its own. */
class SharedWindow extends Skein {
  model: ScriptedModel;
  #projects = 0;

  /** Adds a repository and shows its new thread. */
  async openProject(files?: Record<string, string>, { trust = false } = {}) {
    const name = `shop-${++this.#projects}`;
    const folder = this.createRepository(files, name);
    await this.addProject(folder);
    if (trust) await this.press("Trust project");
    await expect(this.page.getByRole("heading", { name, exact: true })).toBeVisible();
    return folder;
  }

  /** Starts a thread, waits for its first turn and returns its folder. */
  async openThread(agent: string, text: string, options = {}) {
    await this.startThread(agent, text, options);
    await expect(this.turnEnd(1)).toBeVisible();
    return this.threadFolder();
  }

  /** Sends a prompt to which the model gives these replies, and waits for the end of that turn. */
  async runTurn(number: number, prompt: string, ...replies: Reply[]) {
    await this.send(this.model.on(prompt, ...replies));
    await expect(this.turnEnd(number)).toBeVisible();
  }

  button(name: string | RegExp, within: Pick<Skein["page"], "getByRole"> = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  press(...target: Parameters<SharedWindow["button"]>) {
    return this.button(...target).click();
  }

  get dialog() {
    return this.page.getByRole("dialog").filter({ has: this.button("Close") });
  }

  async confirm(name: string) {
    await this.press(name, this.dialog);
    await expect(this.dialog).toBeHidden();
  }

  async openSettings(section: string) {
    await this.press("Settings");
    await this.press(section, this.dialog.getByRole("navigation"));
  }
}

/** Launches one window for the calling file. Any error in the page fails the test during which it came. */
export function shareWindow() {
  const skein = new SharedWindow(undefined);
  test.beforeAll(async () => {
    const model = await startModel();
    await Object.assign(skein, { model, home: createHome(model.url) }).launch();
  });
  test.afterEach(async ({}, testInfo) => {
    if (testInfo.status !== testInfo.expectedStatus)
      await skein.page.screenshot({ path: testInfo.outputPath("failure.png") }).catch(() => {});
    expect(skein.errors.splice(0)).toEqual([]);
  });
  test.afterAll(async () => {
    await skein.quit();
    skein.model.close();
    skein.home.remove();
  });
  return skein;
}
