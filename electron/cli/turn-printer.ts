import type { ThreadEvent } from "#shared/events.ts";
import type { Item } from "#shared/timeline.ts";
import { describeItem } from "#shared/transcript.ts";
import { note, print } from "./output.ts";

/** Streams the answer to stdout, and a line for each step to stderr. */
export class TurnPrinter {
  readonly #cwd: string;
  /** By row, how much of it has been printed. */
  readonly #printed = new Map<string, number>();
  #openRow: string | null = null;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  print(event: ThreadEvent): void {
    if (event.type === "delta" && event.kind === "text") this.#append(event.id, event.text);
    if (event.type === "item") this.#printItem(event.item);
  }

  endLine(): void {
    if (this.#openRow !== null) print("\n");
    this.#openRow = null;
  }

  #printItem(item: Item): void {
    if (item.kind === "text" && !item.parentId)
      return this.#append(item.id, item.text.slice(this.#printed.get(item.id)));
    if (item.kind === "request" && item.request.kind === "plan" && !item.answer)
      return this.#append(item.id, item.request.markdown);
    const line = describeItem(item, this.#cwd);
    if (!line || this.#printed.has(item.id) || ("status" in item && item.status === "running")) return;
    this.#printed.set(item.id, 0);
    this.endLine();
    note(`${item.parentId ? "  " : ""}· ${line}`);
    // Nobody else reports what the set-up script said.
    if (item.kind === "tool" && item.id === "setup" && item.output) note(item.output.trimEnd());
  }

  #append(id: string, text: string): void {
    if (!text) return;
    if (this.#openRow !== id) this.endLine();
    this.#openRow = id;
    this.#printed.set(id, (this.#printed.get(id) ?? 0) + text.length);
    print(text);
  }
}
