import which from "which";

/**
 * How to run a project's `script` so that it stops at its first failing command. It runs in bash wherever that is
 * installed, whatever the user's own shell, so that one `skein.json` means the same to a whole team.
 */
export function toShellCommand(
  script: string,
  env: Record<string, string>,
): { file: string; args: string[]; shell: boolean } {
  const lines = script.split(/\r\n?|\n/);
  // cmd.exe reads only the first line of a command.
  if (process.platform === "win32")
    return { file: lines.filter((line) => line.trim()).join(" && "), args: [], shell: true };
  const file = which.sync("bash", { path: env.PATH, nothrow: true }) ?? "/bin/sh";
  return { file, args: ["-e", "-c", lines.join("\n")], shell: false };
}
