// Entry of every npm script. It has no dependencies, because it is what installs the rest.
import { chmodSync } from "node:fs";
import { resolve } from "node:path";
import { packageApp } from "./packaging/package.ts";
import { ensureElectron } from "./setup/electron.ts";
import { ensurePackages } from "./setup/packages.ts";
import { root, run, runTogether, SetupError, tool } from "./setup/shell.ts";
import { ensureTestPrograms, withDisplay } from "./setup/system.ts";

const [task = "", ...args] = process.argv.slice(2);

function build(): void {
  run(tool("electron-vite", "build", "--logLevel", "warn"));
  // `npm link` does this only once, and a build makes the file anew.
  chmodSync(resolve(root, "out/main/cli.js"), 0o755);
}

function prepareTests(): void {
  ensurePackages("e2e/agents");
  ensureElectron();
  ensureTestPrograms();
}

function check(): void {
  run(tool("oxlint", "--deny-warnings"));
  run(tool("oxfmt", "--check"));
  run(tool("tsc", "-p", "."));
}

function testAll(): Promise<void> {
  prepareTests();
  check();
  build();
  // The window tests run one at a time, which leaves a core for the others.
  return runTogether(tool("vitest", "run"), withDisplay(tool("playwright", "test")));
}

const tasks: Record<string, () => void | Promise<void>> = {
  build,
  check,
  prepare: build,
  package() {
    build();
    packageApp(args);
  },
  format: () => run(tool("oxfmt", ...args)),
  start() {
    const electron = ensureElectron();
    build();
    // Chromium refuses to start its sandbox as root.
    run([electron, ".", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []), ...args]);
  },
  test() {
    // Leaves out the slowest tests, to stay well under a quarter of an hour on two cores.
    process.env.SKEIN_TEST_QUICK = "1";
    return testAll();
  },
  "test:all": testAll,
  unit() {
    prepareTests();
    run(tool("vitest", "run", ...args));
  },
  e2e() {
    prepareTests();
    build();
    run(withDisplay(tool("playwright", "test", ...args)));
  },
  bench() {
    prepareTests();
    build();
    run(withDisplay([process.execPath, "bench/main.ts", ...args]));
  },
};

// npm runs `prepare` before it packs the project, as it does to install it from git. It also does after a plain
// install in the checkout, which needs no build.
const { npm_command: command, npm_config_local_prefix: installsInto = "" } = process.env;
if (task === "prepare" && command !== "pack" && command !== "publish" && resolve(installsInto) === resolve(root))
  process.exit();

try {
  ensurePackages(".");
  await tasks[task]!();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
