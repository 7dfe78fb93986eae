import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { Checkpoints } from "../checkpoints.ts";
import { openPrivateStore } from "../private/store.ts";

/** A throw-away folder that is also HOME, so that git never sees the machine's configuration. */
export function sandbox() {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "skein-git-")));
  for (const name of Object.keys(process.env)) if (name.startsWith("GIT_")) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("XDG_CONFIG_HOME", join(home, ".config"));
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  const config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n";
  fs.writeFileSync(join(home, ".gitconfig"), config);
  openPrivateStore(join(home, "private"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(home, { recursive: true, force: true });
  });
  return home;
}

/** Root can read and write anything, so the test goes on as `nobody`. */
export function dropPrivileges(home: string) {
  if (process.geteuid?.() !== 0) return;
  execFileSync("chown", ["-R", "65534", home]);
  process.seteuid?.(65534);
  onTestFinished(() => process.seteuid?.(0));
}

/** A work tree, with shorthands for what a user or an agent does in it. */
export function folder(root: string, maxFileBytes = 10_000) {
  const at = (path: string) => join(root, path);
  const open = (name: string) =>
    new Checkpoints({ root, stateFolder: `${root}.${name}`, maxFileBytes: () => maxFileBytes });
  const checkpoints = open("state");
  onTestFinished(() => checkpoints.close());
  let refs = 0;
  const nextRef = () => `refs/skein/test/${++refs}`;
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: root, encoding: "utf8", stdio: "pipe" }).trimEnd();
  const write = (files: Record<string, string | Buffer>) => {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(at(path)), { recursive: true });
      fs.writeFileSync(at(path), content);
    }
  };
  const restore = (target: string, paths?: string[]) =>
    checkpoints.restore({ safetyRef: nextRef(), choose: async () => ({ target, paths }), beforeWrite() {} });
  return {
    root,
    at,
    git,
    write,
    checkpoints,
    restore,
    read: (path: string) => fs.readFileSync(at(path), "utf8"),
    has: (path: string) => !!fs.lstatSync(at(path), { throwIfNoEntry: false }),
    remove: (path: string) => fs.rmSync(at(path), { recursive: true, force: true }),
    commit(files: Record<string, string | Buffer> = {}, message = "Change") {
      write(files);
      git("add", "--all");
      git("commit", "--allow-empty", "-m", message);
      return git("rev-parse", "HEAD");
    },
    capture: async () => (await checkpoints.capture(nextRef())).commit,
    undo: (done: { safety: string; paths: string[] }) => restore(done.safety, done.paths),
    /** A checkpoint's tree and manifest. */
    content: (commit: string) => git("log", "-1", "--format=%T %b", commit),
    fullScan: async () => (await open("fresh").capture(null)).commit,
    record: () => record(root),
  };
}

export function repository(files?: Record<string, string | Buffer>, home = sandbox(), name = "repo") {
  const repo = { ...folder(join(home, name)), home };
  fs.mkdirSync(repo.root);
  repo.git("init", "--template=");
  if (files) repo.commit(files);
  return repo;
}

/** Every name under `root` but its `.git`, with type, permissions and bytes. Shares no code with the product. */
function record(root: string, prefix = ""): Record<string, string> {
  const all: Record<string, string> = {};
  for (const name of fs.readdirSync(join(root, prefix))) {
    const path = prefix + name;
    if (path === ".git") continue;
    const file = join(root, path);
    const stats = fs.lstatSync(file);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) all[path] = `link ${fs.readlinkSync(file)}`;
    else if (stats.isDirectory()) Object.assign(all, { [path]: `folder ${mode}` }, record(root, `${path}/`));
    else all[path] = stats.isFile() ? `file ${mode} ${fs.readFileSync(file, "latin1")}` : "special";
  }
  return all;
}
