import Sqlite from "better-sqlite3";
import { messageOf } from "#shared/errors.ts";
import type { Home } from "../home.ts";
import { prepareHome } from "./folder.ts";

/**
 * Makes this process the folder's one owner, and returns how to give that up; or null if there is an owner.
 * SQLite's file lock serves on every system and goes with the process, so there is never a stale one.
 */
export function lockHome(home: Home): (() => void) | null {
  prepareHome(home);
  let lock: Sqlite.Database | undefined;
  try {
    lock = new Sqlite(home.lock, { timeout: 0 });
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return () => lock?.close();
  } catch (error) {
    lock?.close();
    if (error instanceof Sqlite.SqliteError && error.code === "SQLITE_BUSY") return null;
    throw new Error(`The data folder ${home.root} cannot be written to: ${messageOf(error)}`);
  }
}
