import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { homedir, userInfo } from "node:os";
import { delimiter, join } from "node:path";

type Environment = Record<string, string | undefined>;

const shellTimeoutMs = 5000;

/** What describes Skein's own process, or the git command or agent that started it, rather than the user. */
const foreign = new RegExp(
  `^(${[
    "ELECTRON_.*|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|NODE_ENV|NODE_CHANNEL_.*|PWD|OLDPWD|SHLVL|_",
    "GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX)",
    "CLAUDECODE|CLAUDE_CODE_ENTRYPOINT",
  ].join("|")})$`,
);

/** The command is one that sh, fish and nushell all read alike. The marks set it apart from banners. */
function askLoginShell(env: Environment, timeoutMs: number): Promise<Environment | undefined> {
  const mark = `mark-${randomUUID()}`;
  const command = `/bin/echo ${mark}; /usr/bin/env -0; /bin/echo ${mark}`;
  // Its own session keeps an interactive shell away from any terminal, and lets us end what it hangs on.
  const shell = spawn(env.SHELL || userInfo().shell || "/bin/sh", ["-i", "-l", "-c", command], {
    cwd: env.HOME,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return new Promise((resolve) => {
    let output = "";
    const finish = (found?: Environment): void => {
      clearTimeout(timer);
      shell.stdout.destroy();
      shell.unref();
      resolve(found);
    };
    const timer = setTimeout(() => {
      if (shell.pid && shell.exitCode === null && !shell.signalCode) process.kill(-shell.pid, "SIGKILL");
      finish();
    }, timeoutMs);
    shell.on("error", () => finish()).on("close", () => finish());
    // Something that the profile starts may keep the pipe open, so the second mark is the end.
    shell.stdout.setEncoding("utf8").on("data", (text: string) => {
      const [, listing, after] = (output += text).split(`${mark}\n`);
      if (!listing || after === undefined) return;
      const entries = [...listing.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name, value]) => [name, value]);
      finish(Object.fromEntries(entries));
    });
  });
}

function withUsualFolders(env: Environment): Environment {
  const usual = [join(env.HOME ?? homedir(), ".local/bin"), "/opt/homebrew/bin", "/usr/local/bin"];
  return { PATH: [env.PATH ?? "/usr/bin:/bin", ...usual].join(delimiter) };
}

function clean(env: Environment): Record<string, string> {
  // Outside `npm run`, variables named npm_* are the user's own.
  const underNpm = Boolean(env.npm_lifecycle_event);
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || foreign.test(name) || (underNpm && /^(npm_.*|INIT_CWD|NODE)$/.test(name))) continue;
    const isOurs = (folder: string): boolean => /node_modules[\\/]\.bin$|node-gyp-bin$/.test(folder);
    const isPath = underNpm && name.toUpperCase() === "PATH";
    kept[name] = isPath
      ? value
          .split(delimiter)
          .filter((folder) => !isOurs(folder))
          .join(delimiter)
      : value;
  }
  return kept;
}

/** The environment that the user's terminal has. An app started from the Dock or a menu inherits far less. */
export async function userEnvironment(
  inherited: Environment = process.env,
  timeoutMs = shellTimeoutMs,
): Promise<Record<string, string>> {
  const env = clean(inherited);
  if (env.TERM || process.platform === "win32") return env;
  return clean({ ...env, ...((await askLoginShell(env, timeoutMs)) ?? withUsualFolders(env)) });
}
