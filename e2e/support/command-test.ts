import { commandIn, makeRepository } from "./command.ts";
import { test as base } from "./window.ts";

/** `cli` runs in `repo`, a fresh repository. Its background engine is stopped after the test. */
export const test = base.extend<{ repo: string; cli: ReturnType<typeof commandIn> }>({
  repo: ({ home }, use) => use(makeRepository(home, "shop", { "cart.js": "export const total = 0;\n" })),
  async cli({ home, repo }, use) {
    const cli = commandIn(home, repo);
    await use(cli);
    await commandIn(home, home.root)("quit");
  },
});

export { expect } from "@playwright/test";
