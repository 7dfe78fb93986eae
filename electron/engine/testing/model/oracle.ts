import { type Cells, listChangedCells } from "./cells.ts";

// Knows who wrote each token, and nothing of commits, HEAD or Skein's log.

/** The token of a cell's value. A deleted file has one too. */
const toToken = (cell: string, cells: Cells) => cells[cell] ?? `absent ${cell}`;

interface Landing {
  before: Cells;
  after: Cells;
  tokens: string[];
}

/** What one thread has yet to land. */
export class Oracle {
  /** The token that each of the thread's tokens overwrote. */
  #parents = new Map<string, string>();
  /** Written by the thread, and not landed. */
  #pending = new Set<string>();
  /** Pending, but put on the base by someone else, so that landing them again is right and so is not doing it. */
  #shared = new Set<string>();
  /** Cells in which a landed token was explicitly reverted. Later going back may take that out again. */
  #revertedCells = new Set<string>();
  #landed = new Set<string>();
  readonly landings: Landing[] = [];

  fork() {
    const copy = new Oracle();
    copy.#parents = new Map(this.#parents);
    copy.#pending = new Set(this.#pending);
    copy.#shared = new Set(this.#shared);
    copy.#revertedCells = new Set(this.#revertedCells);
    copy.#landed = new Set(this.#landed);
    return copy;
  }

  recordEdit(cell: string, before: Cells, after: Cells) {
    const token = toToken(cell, after);
    if (token === toToken(cell, before)) return;
    // A file can be deleted twice, and both deletions have one token.
    if (this.#landed.has(token)) this.#revertedCells.add(cell);
    this.#parents.set(token, toToken(cell, before));
    this.#pending.add(token);
  }

  recordRevert(before: Cells, after: Cells) {
    for (const cell of listChangedCells(before, after)) {
      const tokens = [toToken(cell, before), toToken(cell, after)];
      if (tokens.some((token) => this.#landed.has(token) || this.#shared.has(token))) this.#revertedCells.add(cell);
    }
  }

  observeBase(base: Cells) {
    for (const token of this.#pending) {
      const cell = token.replace("absent ", "");
      if (cell === token ? Object.values(base).includes(token) : !(cell in base)) this.#shared.add(token);
    }
  }

  /** The cells of `files` that hold work which has not landed. */
  listPendingCells(files: Cells) {
    const deleted = this.#pending.values().flatMap((token) => (token.startsWith("absent ") ? [token.slice(7)] : []));
    return [...new Set([...Object.keys(files), ...deleted])].filter((cell) => this.#pending.has(toToken(cell, files)));
  }

  isRequired(cell: string, files: Cells) {
    return !this.#shared.has(toToken(cell, files)) && !this.#revertedCells.has(cell);
  }

  #listPendingChain(token: string) {
    const chain = [];
    for (let next = token; this.#pending.has(next) && !chain.includes(next); next = this.#parents.get(next))
      chain.push(next);
    return chain;
  }

  /** Whether the base and the thread have both changed a cell. */
  mayConflict(files: Cells, base: Cells) {
    if (this.#revertedCells.size > 0) return true;
    return this.listPendingCells(files).some((cell) => {
      const chain = this.#listPendingChain(toToken(cell, files));
      const isUnchanged = toToken(cell, base) === this.#parents.get(chain.at(-1));
      return chain.some((token) => this.#shared.has(token)) || (!isUnchanged && base[cell] !== files[cell]);
    });
  }

  /** Returns the faults of a landing of `files` that took the base from `before` to `after`. */
  checkLanding(files: Cells, before: Cells, after: Cells) {
    const pendingCells = this.listPendingCells(files);
    const describe = (cell: string) => `${cell}: base ${before[cell]} became ${after[cell]}, thread has ${files[cell]}`;
    const foreign = listChangedCells(before, after).filter(
      (cell) => after[cell] !== files[cell] || !(pendingCells.includes(cell) || this.#revertedCells.has(cell)),
    );
    const missing = pendingCells.filter((cell) => after[cell] !== files[cell] && this.isRequired(cell, files));

    const tokens = pendingCells.flatMap((cell) => this.#listPendingChain(toToken(cell, files)));
    if (listChangedCells(before, after).length > 0) {
      for (const token of tokens) this.#pending.delete(token);
      for (const token of tokens) this.#landed.add(token);
      this.landings.push({ before, after, tokens });
    }
    return [
      ...foreign.map((cell) => `foreign change: ${describe(cell)}`),
      ...missing.map((cell) => `work not landed: ${describe(cell)}`),
    ];
  }

  /** Returns the base that undoing the last landing must give, or null if a later change conflicts with that. */
  predictUndo(base: Cells) {
    const { before, after } = this.landings.at(-1);
    const cells = listChangedCells(before, after);
    if (cells.some((cell) => base[cell] !== after[cell] && base[cell] !== before[cell])) return null;
    const entries = Object.entries({ ...base, ...Object.fromEntries(cells.map((cell) => [cell, before[cell]])) });
    return Object.fromEntries(entries.filter(([, token]) => token !== undefined));
  }

  recordUndo() {
    for (const token of this.landings.pop().tokens) {
      this.#pending.add(token);
      this.#landed.delete(token);
    }
  }
}
