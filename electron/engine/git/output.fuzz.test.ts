import { symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { changedFiles } from "./diff.ts";
import { mergeTrees } from "./merge.ts";
import { readObjects } from "./objects.ts";
import { readTracked } from "./snapshot/tracked.ts";
import { repository } from "./testing/repo.ts";

// Real git prints names and contents that are made of its own formats' separators.
const pieces = [
  ":",
  "\t",
  "\n",
  "\r",
  " ",
  '"',
  "\\",
  "-",
  "é",
  "日",
  "\u2028",
  "R100",
  "100644",
  "1\t2\t",
  " => ",
  "*",
  "  ctime: 1:2\n",
  " blob 3\n",
];
const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 5 });
const fates = ["added", "deleted", "modified", "renamed", "binary", "link"] as const;
const file = fc.record({ name: text, content: text, fate: fc.constantFrom(...fates) });
const files = fc.uniqueArray(file, { selector: ({ name }) => name, minLength: 20, maxLength: 40, size: "max" });

test.skipIf(process.platform === "win32")("git's lists are read right, whatever the names and contents", async () => {
  const property = fc.asyncProperty(files, async (files) => {
    // A line of its own keeps git from taking one file for another.
    const own = (index: number) => `${String(index).repeat(300)}-${index}\n`;
    const old = files.flatMap(({ name, fate }, index) => (/added|link/.test(fate) ? [] : [[name, own(index)]]));
    const repo = repository(Object.fromEntries(old));
    const from = repo.git("rev-parse", "HEAD");
    const expected = files.map(({ name, content, fate }, index) => {
      if (/deleted|renamed/.test(fate)) repo.remove(name);
      if (fate === "deleted") return { path: name, status: fate, additions: 0, deletions: 1 };
      if (fate === "link") return (symlinkSync(`${index}${content}`, repo.at(name)), { path: name, status: "added" });
      const path = fate === "renamed" ? `${name}.moved` : name;
      const bytes = {
        added: `new ${index}${content}`,
        modified: own(index) + content,
        renamed: own(index),
        binary: `\0${content}`,
      }[fate];
      repo.write({ [path]: bytes });
      if (fate === "renamed") return { path, status: fate, oldPath: name, additions: 0 };
      if (fate === "binary") return { path, status: "modified", binary: true };
      return { path, status: fate, additions: content.replace(/\n$/, "").split("\n").length, deletions: 0 };
    });
    const to = repo.commit();
    expect(await changedFiles(repo.root, from, to)).toMatchObject(expected.sort((a, b) => (a.path < b.path ? -1 : 1)));

    const tracked = [...(await readTracked(repo.root, 0, false)).files].filter(([, { mode }]) => mode !== "120000");
    const onDisk = Object.entries(repo.record()).filter(([, kind]) => kind.startsWith("file"));
    expect(tracked.map(([path]) => path).sort()).toEqual(onDisk.map(([path]) => path).sort());
    const contents = await readObjects(
      repo.root,
      tracked.map(([, { id }]) => id),
    );
    expect(contents.map(String)).toEqual(tracked.map(([path]) => repo.read(path)));
    expect(tracked.map(([, { bytes }]) => bytes)).toEqual(contents.map(({ length }) => length));

    repo.git("checkout", "-q", from);
    const clashing = files.filter(({ fate }) => /added|binary/.test(fate)).map(({ name }) => name);
    const rival = repo.commit(Object.fromEntries(clashing.map((name) => [name, "Rival\n"])));
    expect((await mergeTrees(repo.root, to, rival)).conflicts.sort()).toEqual(clashing.sort());
  });
  await fc.assert(property, { seed: 7, numRuns: 5, endOnFailure: true });
});
