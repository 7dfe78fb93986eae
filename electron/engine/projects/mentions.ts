import fuzzysort from "fuzzysort";
import { listFiles } from "../git/repository.ts";

const matchCount = 30;
const keepMs = 10_000;

/** One listing serves the keystrokes of one mention. */
const listings = new Map<string, Promise<string[]>>();

export async function matchFiles(folder: string, query: string): Promise<string[]> {
  const files = await listings.getOrInsertComputed(folder, () => {
    setTimeout(() => {
      listings.delete(folder);
      fuzzysort.cleanup();
    }, keepMs).unref();
    return listFiles(folder);
  });
  return query
    ? fuzzysort.go(query, files, { limit: matchCount }).map((match) => match.target)
    : files.slice(0, matchCount);
}
