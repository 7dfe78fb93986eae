import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import type { useFakeEngine } from "../fake-engine.ts";
import { type Cells, createInitialFiles, parseCells, readCells, writeCell } from "./cells.ts";
import { Oracle } from "./oracle.ts";

export interface ModelThread {
  id: string;
  root: string;
  oracle: Oracle;
  /** The files when Skein last had to record them. */
  recorded: Cells;
}

/** One sequence's repository and threads, with what the test saw of them. */
export class World {
  readonly it: ReturnType<typeof useFakeEngine>;
  readonly log: string[] = [];
  readonly threads: ModelThread[] = [];
  /** The files that the test saw when each checkpoint was taken. */
  readonly checkpoints = new Map<string, Cells>();
  readonly inPlace: boolean;
  project: { id: string; root: string };
  isPruned = false;
  hasAmended = false;
  readonly #seed: number;
  #drawCount = 0;
  #tokenCount = 0;

  constructor(it: World["it"], seed: number) {
    this.it = it;
    this.#seed = seed;
    this.inPlace = this.drawBoolean(0.2);
  }

  async createProject() {
    const hasCheck = this.drawBoolean(0.25);
    this.project = await this.it.addProject({
      ...createInitialFiles(),
      ...(hasCheck && { "skein.json": '{"check":"true"}' }),
    });
    await this.it.api.projects.trust({ project: this.project.id, trusted: true });
    this.log.push(`${this.inPlace ? "in place" : "in a worktree"}${hasCheck ? ", with a check" : ""}`);
  }

  drawInteger(count: number) {
    return hash("sha1", `${this.#seed} ${this.#drawCount++}`, "buffer").readUInt32BE() % count;
  }

  drawBoolean(probability: number) {
    return this.drawInteger(1000) < probability * 1000;
  }

  drawItem<Item>(items: Item[]) {
    return items[this.drawInteger(items.length)];
  }

  drawWeighted(weights: Record<string, number>) {
    return this.drawItem(Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
  }

  createToken(author: string) {
    return `${author}${++this.#tokenCount}`;
  }

  /** A command that git refuses is part of the sequence too, so the exit code is returned. */
  runShell(cwd: string, command: string) {
    return spawnSync("sh", ["-c", command], { cwd, env: this.it.home.env, encoding: "utf8" });
  }

  readBase() {
    return parseCells(this.runShell(this.project.root, "git grep -h '' main -- '*.txt'").stdout);
  }

  /** Threads write the even lines, a few files of their own, and deletions. The user writes the rest. */
  editAsThread(thread: ModelThread, root: string, author: string) {
    const kind = this.drawWeighted({ line: 3, own: 4, start: 1 });
    const cell = `${kind}-${kind === "line" ? this.drawInteger(4) * 2 : this.drawInteger(kind === "own" ? 5 : 3)}`;
    const token = kind === "start" ? undefined : this.createToken(author);
    const before = readCells(root);
    writeCell(root, cell, token);
    thread.oracle.recordEdit(cell, before, readCells(root));
    this.log.push(`  ${author} sets ${cell} to ${token}`);
  }
}
