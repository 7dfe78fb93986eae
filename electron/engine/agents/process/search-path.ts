// Imported first by every entry point. Windows looks for a program in the working directory before PATH, so an
// untrusted repository could supply its own git.exe. libuv and cmd.exe both honour this variable.
export const noCurrentDirectoryVariable = "NoDefaultCurrentDirectoryInExePath";

if (process.platform === "win32") process.env[noCurrentDirectoryVariable] = "1";

/** For the user's own scripts and terminals, in which `gradlew` means the one in the working directory. */
export function withCurrentDirectorySearch(env: Record<string, string>): Record<string, string> {
  const name = noCurrentDirectoryVariable.toLowerCase();
  return Object.fromEntries(Object.entries(env).filter(([key]) => key.toLowerCase() !== name));
}
