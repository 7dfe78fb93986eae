import { listManifestKeys, parseManifest } from "../manifest.ts";
import { describeObjects, streamObjects } from "../objects.ts";

/** The keys of the private content that those of `commits` need which the repository has. */
export async function readPrivateKeys(root: string, commits: string[]): Promise<Set<string>> {
  const keys = new Set<string>();
  const existing = [...(await describeObjects(root, [...new Set(commits)])).keys()];
  for await (const object of streamObjects(root, existing))
    for (const key of listManifestKeys(parseManifest(String(object)))) keys.add(key);
  return keys;
}
