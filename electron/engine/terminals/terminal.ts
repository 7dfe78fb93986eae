import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { TerminalOutput } from "#shared/api/tools.ts";
import type { TerminalTab } from "#shared/threads.ts";
import type { Pty } from "./pty.ts";

/** The scroll-back holds between this and twice this. */
const keptCharacters = 256 * 1024;

/** A program in a pty, and its latest output. Readers ask for more when they are ready, so a flood queues nowhere. */
export class Terminal {
  tab: TerminalTab;
  readonly pty: Pty;
  readonly #changes = new EventEmitter();
  #text = "";
  #dropped = 0;
  #closed: Promise<void> | undefined;

  constructor(pty: Pty, tab: Omit<TerminalTab, "id">, onExit: (code: number) => void) {
    this.pty = pty;
    this.tab = { ...tab, id: randomUUID() };
    pty.onData((text) => this.print(text));
    pty.onExit(({ exitCode, signal }) => {
      if (this.#closed) return;
      const code = signal ? 128 + signal : exitCode;
      this.tab = { ...this.tab, exitCode: code };
      this.print(`\r\n\x1b[0;2mEnded with exit code ${code}.\x1b[0m\x1b[?25l`);
      onExit(code);
    });
  }

  get isClosed(): boolean {
    return this.#closed !== undefined;
  }

  print(text: string): void {
    this.#text += text;
    if (this.#text.length > 2 * keptCharacters) {
      // The start of a line is not the middle of an escape sequence.
      const lineStart = this.#text.indexOf("\n", this.#text.length - keptCharacters) + 1;
      const cut = lineStart > 0 && lineStart < this.#text.length ? lineStart : this.#text.length - keptCharacters;
      this.#text = this.#text.slice(cut);
      this.#dropped += cut;
    }
    this.#changes.emit("change");
  }

  async read(from: number | undefined, signal?: AbortSignal): Promise<TerminalOutput | null> {
    const end = (): number => this.#dropped + this.#text.length;
    // A page that reloads abandons its read.
    if (from === end() && !this.#closed) await once(this.#changes, "change", { signal }).catch(() => {});
    if (this.#closed) return null;
    const start = (from ?? 0) - this.#dropped;
    const { cols, rows } = this.pty;
    return { text: this.#text.slice(Math.max(start, 0)), end: end(), skipped: start < 0, cols, rows };
  }

  close(): Promise<void> {
    this.#closed ??= this.pty.stop();
    this.#changes.emit("change");
    return this.#closed;
  }
}
