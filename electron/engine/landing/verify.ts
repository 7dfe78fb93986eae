import { fileList } from "#shared/errors.ts";
import { contains } from "../git/landing/position.ts";
import { readManifest } from "../git/manifest.ts";
import { treeOf } from "../git/objects.ts";
import { isWithin } from "../git/paths.ts";
import { readHunks } from "../git/review/hunks.ts";
import { gitList, terminated } from "../git/runner.ts";
import { diffTrees, type EntryChange } from "../git/tree-edit.ts";
import { filterExisting, type Workspace } from "../operations/baseline.ts";
import { listEdits } from "../operations/history.ts";
import { readLastState } from "../operations/state.ts";
import { readOperations } from "../store/operations.ts";
import type { Thread } from "../threads/thread.ts";

// The last guard before the base moves. It does not use the plan or its merge: every line and file that the base is
// about to gain or lose must have been added or removed by a recorded turn, hand edit, revert, script or hook.

/** Two trees or checkpoints between which the thread itself changed files. */
export interface Evidence {
  from: string | null;
  to: string;
  /** What differs between them, where that is recorded. */
  paths?: string[];
}

/** By path, what a diff does: `+line`, `-line`, `A path`, `D path`, or `M id` for a change that has no lines. */
type Facts = Map<string, string[]>;

/** Git stores such a file in another form than a checkpoint does, or merges it with a program of the user's. */
const opaqueAttributes = ["filter", "ident", "working-tree-encoding", "merge"];

async function readFacts(
  root: string,
  from: string | null,
  to: string,
  changes: [string, EntryChange][],
): Promise<Facts> {
  const files = changes.map(([path]) => ({ path }));
  const hunks = await readHunks(root, { from: from ?? (await treeOf(root, null)), to }, files, [
    "-U0",
    "--ignore-cr-at-eol",
  ]);
  return new Map(
    changes.map(([path, change], index) => {
      const lines = hunks[index]!.split("\n").filter((line) => /^[+-]/.test(line));
      const facts = lines.map((line) => line.trimEnd());
      if (!change.from || !change.to) facts.push(`${change.to ? "A" : "D"} ${path}`);
      return [path, facts.length > 0 ? facts : [`M ${change.to!.id}`]];
    }),
  );
}

function listEvidence(thread: Thread, current: Workspace): { evidence: Evidence[]; conflictPaths: string[] } {
  const { baseCommit, inPlace } = thread.record;
  const operations = readOperations(thread.engine.db, thread.id);
  const edits = [...listEdits(operations), { from: readLastState(thread), to: current, paths: undefined }];
  const evidence = edits.flatMap(({ from, to, paths }): Evidence[] => {
    const start = from?.snapshot ?? (inPlace ? (to.git?.head ?? baseCommit) : baseCommit);
    const edit = { from: start, to: to.snapshot, paths };
    // An edit that also merged the base may have changed what it merged, which no two checkpoints show.
    const hasMerged = to.git && to.git.baseline !== from?.git?.baseline;
    return hasMerged ? [edit, { from: to.git!.baseline, to: to.snapshot, paths }] : [edit];
  });
  const conflictPaths = operations.flatMap(
    ({ after }) => (after?.git ?? after?.format1Git)?.delegatedMerge?.files ?? [],
  );
  return { evidence, conflictPaths };
}

async function listOpaquePaths(root: string, snapshot: string, changes: Map<string, EntryChange>): Promise<string[]> {
  const paths = [...changes.keys()];
  const [{ uncovered }, fields] = await Promise.all([
    readManifest(root, snapshot),
    gitList(root, ["check-attr", "-z", "--stdin", ...opaqueAttributes], { input: terminated(paths, "\0") }),
  ]);
  const excluded = new Set(uncovered.map(({ path }) => path));
  return [
    ...paths.filter((path) => isWithin(excluded, path) || changes.get(path)!.to?.mode === "160000"),
    ...fields.filter((_, index) => index % 3 === 0 && !["unspecified", "unset"].includes(fields[index + 2]!)),
  ];
}

/** The paths at which `to` differs from `tip` in a way that the thread's edits do not account for. */
export async function findForeignChanges(
  thread: Thread,
  { tip, to }: { tip: string | null; to: string },
  current: Workspace,
  hookEdits: Evidence[],
): Promise<string[]> {
  const { root } = thread.record;
  const changes = await diffTrees(root, tip, to);
  const { evidence, conflictPaths } = listEvidence(thread, current);
  const edits = [...evidence, ...hookEdits].filter((edit) => edit.from !== edit.to).reverse();
  const [facts, opaquePaths, stored] = await Promise.all([
    readFacts(root, tip, to, [...changes]),
    listOpaquePaths(root, current.snapshot, changes),
    filterExisting(
      root,
      edits.flatMap((edit) => [edit.from, edit.to]),
    ),
  ]);

  // A line that only moves, as when the thread renamed a file that the base edited, is neither gained nor lost.
  const allFacts = new Set([...facts.values()].flat());
  const unexplained = new Set(allFacts.values().filter((fact) => !allFacts.has(invertLine(fact))));
  const explain = (explained: string[] = []): void => explained.forEach((fact) => unexplained.delete(fact));
  const listSuspects = (): string[] =>
    [...facts.keys()].filter((path) => facts.get(path)!.some((fact) => unexplained.has(fact)));
  for (const path of [...opaquePaths, ...conflictPaths]) explain(facts.get(path));

  // The second pass reads the edits to all other paths, since the base may have renamed a file that the thread edited.
  for (const isNarrow of [true, false]) {
    for (const edit of edits) {
      const suspects = new Set(listSuspects());
      if (suspects.size === 0) return [];
      if (!stored.has(edit.to) || (edit.from !== null && !stored.has(edit.from))) {
        for (const path of edit.paths ?? suspects) explain(facts.get(path));
        continue;
      }
      const edited = [...(await diffTrees(root, edit.from, edit.to))].filter(
        ([path]) => suspects.has(path) === isNarrow,
      );
      for (const [path, editFacts] of await readFacts(root, edit.from, edit.to, edited)) {
        explain(editFacts);
        explain(facts.get(path)?.filter((fact) => fact.startsWith("M ")));
      }
    }
  }
  return listSuspects();
}

function invertLine(fact: string): string {
  return fact[0] === "+" ? `-${fact.slice(1)}` : fact[0] === "-" ? `+${fact.slice(1)}` : "";
}

/** Throws unless moving `branch` from `tip` to `to` keeps its commits and changes only what the thread changed. */
export async function verifyLanding(
  thread: Thread,
  move: { branch: string; tip: string | null; to: string; isTree?: boolean },
  current: Workspace,
  hookEdits: Evidence[] = [],
): Promise<void> {
  const { branch, tip, to, isTree } = move;
  const [paths, keepsCommits] = await Promise.all([
    findForeignChanges(thread, move, current, hookEdits),
    isTree || !tip || contains(thread.record.root, to, tip),
  ]);
  if (!keepsCommits) throw new Error(`Nothing was changed, because landing would drop commits of ${branch}.`);
  if (paths.length === 0) return;
  const cause = `landing would make changes on ${branch} that this thread did not make`;
  throw new Error(`Nothing was changed, because ${cause}, in:${fileList(paths)}`);
}
