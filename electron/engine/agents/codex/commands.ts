import { resolve } from "node:path";
import type { ToolCall } from "#shared/timeline.ts";
import { shellWords } from "../shell-words.ts";

// Codex reads and searches by commands, and asks about each. A call of those kinds passes without the user, so
// Codex's own best guess at a command's kind is not enough: only these few forms count.

const systemShell = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z|da)?sh$/;
/** Words in which a shell expands nothing and sees no operator. */
const literal = /^(?:[\w ./:,@+=-]|'[^']*'|"[^"$`\\!]*")+$/;
const searchFlag = /^(-[nilwFSEHrac1]+|-[ABCm]\d+|--(files|hidden|line-number|ignore-case|fixed-strings|no-heading))$/;
const lineRange = /^(\d+),(\d+)p$/;

/** `line` is the shell with its arguments, as Codex reports it. It runs in `cwd`, for a thread in `home`. */
export function commandCall(line: string, cwd: string, home: string): ToolCall {
  const [shell = "", flag = "", script, ...rest] = shellWords(line);
  const isScript = systemShell.test(shell) && /^-l?c$/.test(flag) && script !== undefined && rest.length === 0;
  const looking = isScript && literal.test(script) ? lookingCall(shellWords(script), cwd) : undefined;
  const command = isScript ? script : line;
  return looking ?? { kind: "command", command: cwd === home ? command : `cd ${JSON.stringify(cwd)} && ${command}` };
}

function lookingCall([program, ...args]: string[], cwd: string): ToolCall | undefined {
  const last = args.at(-1) ?? "";
  const path = resolve(cwd, last);
  // `..` after a link leads elsewhere than `resolve` thinks, and zsh expands a leading `=`.
  if (args.some((word) => word.startsWith("=") || word.split("/").includes(".."))) return undefined;
  if (/^[^-]/.test(last)) {
    if (/^(cat|cat -n|nl -ba)$/.test([program, ...args.slice(0, -1)].join(" "))) return { kind: "read", path };
    const range = program === "sed" && args.length === 3 && args[0] === "-n" && lineRange.exec(args[1] ?? "");
    if (range) return { kind: "read", path, fromLine: Number(range[1]), toLine: Number(range[2]) };
  }
  if (program !== "rg" && program !== "grep" && program !== "ls") return undefined;
  const operands = args.filter((word) => !searchFlag.test(word));
  if (operands.some((word) => word.startsWith("-"))) return undefined;
  const pattern = program === "ls" || args.includes("--files") ? "*" : operands.shift();
  if (pattern === undefined || operands.length > 1) return undefined;
  return { kind: "search", pattern, path: resolve(cwd, operands[0] ?? "") };
}
