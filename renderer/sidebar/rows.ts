import type { Project, ThreadSummary } from "#shared/threads.ts";

export type SidebarRow = { key: string } & (
  | { kind: "project"; project: Project; open: boolean; needsUser: number }
  | { kind: "archive"; count: number; open: boolean }
  | { kind: "thread"; thread: ThreadSummary }
);

export function needsUser({ status, unread }: ThreadSummary): boolean {
  return status === "waiting" || (status === "idle" && unread);
}

/** The filter looks at what a row says and at its project and branch, so `failed` or `zcode` work as well as a title. */
function filterText(thread: ThreadSummary, project: Project | undefined): string {
  const { title, agent, branch, status, unread, pinned, race, conflicts, lastOutcome } = thread;
  const failed = status === "idle" && lastOutcome === "failed";
  const marks = Object.entries({ unread, pinned, race, failed, conflicting: conflicts?.length });
  return [title, agent, branch, status, project?.name, ...marks.map(([word, on]) => (on ? word : ""))]
    .join(" ")
    .toLowerCase();
}

function filtered(projects: Project[], threads: Iterable<ThreadSummary>, words: string[]): ThreadSummary[] {
  const byId = new Map(projects.map((project) => [project.id, project]));
  return [...threads].filter((thread) =>
    words.every((word) => filterText(thread, byId.get(thread.projectId)).includes(word)),
  );
}

function pinnedThenNewest(a: ThreadSummary, b: ThreadSummary): number {
  return Number(b.pinned) - Number(a.pinned) || b.updatedAt - a.updatedAt;
}

/** `opened` has the groups that the user opened or closed, by their row's key. A filter opens all that match. */
export function sidebarRows(
  projects: Project[],
  threads: Iterable<ThreadSummary>,
  opened: Record<string, boolean>,
  filter: string,
): SidebarRow[] {
  const words = filter.toLowerCase().match(/\S+/g) ?? [];
  const filtering = words.length > 0;
  const archiveKey = (projectId: string): string => `${projectId}:archive`;
  const groups = Map.groupBy(filtered(projects, threads, words), ({ projectId, status }) =>
    status === "archived" ? archiveKey(projectId) : projectId,
  );
  const threadRows = (key: string): SidebarRow[] =>
    groups
      .get(key)
      ?.sort(pinnedThenNewest)
      .map((thread) => ({ kind: "thread", key: thread.id, thread })) ?? [];

  function archiveRows(key: string): SidebarRow[] {
    const count = groups.get(key)?.length;
    const open = filtering || (opened[key] ?? false);
    return count ? [{ kind: "archive", key, count, open }, ...(open ? threadRows(key) : [])] : [];
  }

  return projects.flatMap((project) => {
    if (filtering && !groups.has(project.id) && !groups.has(archiveKey(project.id))) return [];
    const open = filtering || (opened[project.id] ?? true);
    const count = groups.get(project.id)?.filter(needsUser).length ?? 0;
    const heading: SidebarRow = { kind: "project", key: project.id, project, open, needsUser: count };
    return open ? [heading, ...threadRows(project.id), ...archiveRows(archiveKey(project.id))] : [heading];
  });
}
