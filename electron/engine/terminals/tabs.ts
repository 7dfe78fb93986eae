import { existsSync } from "node:fs";
import { limits } from "#shared/limits.ts";
import type { TerminalTab } from "#shared/threads.ts";
import { readProjectFile } from "../projects/project-file.ts";
import type { Thread } from "../threads/thread.ts";
import { requireFolder, threadEnv } from "../threads/workspace.ts";
import { startPty } from "./pty.ts";
import { Terminal } from "./terminal.ts";

export function terminalTabs(thread: Thread): TerminalTab[] {
  return [...thread.terminals.values()].filter(({ isClosed }) => !isClosed).map(({ tab }) => tab);
}

function announce(thread: Thread): void {
  thread.announceState({ terminals: terminalTabs(thread) });
}

async function commandOf({ project }: Thread, name: string): Promise<string> {
  const action = (await readProjectFile(project)).actions?.find((each) => each.name === name);
  if (!action) throw new Error(`The project has no action "${name}". Add it in the project's settings.`);
  if (!project.trusted) throw new Error("The project's actions do not run until you trust the project.");
  return action.command;
}

function freeTitle(tabs: TerminalTab[], number = 1): string {
  const title = `Shell ${number}`;
  return tabs.some((tab) => tab.title === title) ? freeTitle(tabs, number + 1) : title;
}

export async function openTerminal(thread: Thread, action?: string): Promise<string> {
  const { engine } = thread;
  const command = action === undefined ? undefined : await commandOf(thread, action);
  const lastRun = (): TerminalTab | undefined => terminalTabs(thread).find((tab) => tab.action && tab.title === action);
  const ended = lastRun();
  // It may have left a server on the thread's port.
  if (ended?.exitCode !== undefined) await closeTerminal(thread, ended.id);
  const [{ spawn }] = await Promise.all([import("@lydell/node-pty"), thread.making]);

  // Nothing is awaited from here on, so no terminal can start behind the back of an archive, a delete or a quit.
  const running = lastRun();
  if (running) return running.id;
  if (engine.stopping) throw new Error("Skein is quitting.");
  requireFolder(thread);
  if (thread.isLocked || !engine.threads.has(thread.id) || !existsSync(thread.cwd))
    throw new Error("The thread's folder is not ready. Try again in a moment.");
  const tabs = terminalTabs(thread);
  if (tabs.length >= limits.terminalsPerThread)
    throw new Error(`A thread can have ${limits.terminalsPerThread} terminals. Close one first.`);

  const pty = startPty(spawn, { cwd: thread.cwd, env: { ...engine.env, ...threadEnv(thread) }, command });
  const terminal = new Terminal(pty, { title: action ?? freeTitle(tabs), action: Boolean(command) }, (code) => {
    // An action's output, and a failure's, stay to be read.
    if (command || code !== 0) announce(thread);
    else closeTerminal(thread, terminal.tab.id).catch(engine.report);
  });
  if (command) terminal.print(`\x1b[2m$ ${command.replaceAll("\n", "\r\n")}\x1b[0m\r\n`);
  thread.terminals.set(terminal.tab.id, terminal);
  announce(thread);
  return terminal.tab.id;
}

export async function closeTerminal(thread: Thread, id: string): Promise<void> {
  const closed = thread.terminals.get(id)?.close();
  announce(thread);
  await closed;
  thread.terminals.delete(id);
}

export function closeTerminals(thread: Thread): Promise<unknown> {
  return Promise.all([...thread.terminals.keys()].map((id) => closeTerminal(thread, id)));
}
