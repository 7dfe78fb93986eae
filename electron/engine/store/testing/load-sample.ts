import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { stopEngine } from "../../lifecycle.ts";
import { textOf, type useEngine } from "../../testing/harness.ts";

/** Stops the engine and replaces its data and the repository with the sample in `directory`. Returns the repository. */
export async function loadSample(it: ReturnType<typeof useEngine>, directory: string) {
  const repo = join(it.home.root, "shop");
  await stopEngine(it.engine);
  const { root, database } = it.engine.home;
  it.engine = undefined;
  for (const path of [root, repo]) {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(path);
  }
  new Sqlite(database).exec(textOf(directory, "database.sql").replaceAll("<ROOT>", it.home.root)).close();
  it.git(repo, "init", "-q", "-b", "main");
  it.git(repo, "fetch", "-q", "--update-head-ok", join(directory, "repository.bundle"), "refs/*:refs/*");
  it.git(repo, "reset", "-q", "--hard");
  return repo;
}
