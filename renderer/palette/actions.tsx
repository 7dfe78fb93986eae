import type { CommandId } from "#shared/commands.ts";
import type { Project, ThreadSummary } from "#shared/threads.ts";
import { api, perform } from "../api/client.ts";
import { updateSettings } from "../api/queries.ts";
import { RestoreDialog } from "../checkpoints/RestoreDialog.tsx";
import { focusComposer } from "../composer/focus.ts";
import { exportThread } from "../history/export.ts";
import { openFind } from "../history/FindBar.tsx";
import { openSearch } from "../history/SearchDialog.tsx";
import { LandDialog } from "../landing/LandDialog.tsx";
import { LandSeveralDialog } from "../landing/LandSeveralDialog.tsx";
import { openFolder, withPickedFolder } from "../projects/add.tsx";
import { toggleReview } from "../review/store.ts";
import { openSettings } from "../settings/store.ts";
import { openNextForYou, stepThread } from "../sidebar/moves.ts";
import { focusFilter } from "../sidebar/store.ts";
import { openNewThread, openRace } from "../state/navigation.ts";
import { threadViewNow } from "../state/threads.ts";
import { openInEditor, openTerminal, toggleTerminal } from "../terminal/store.tsx";
import { DeleteDialog, RenameDialog } from "../thread/ThreadMenu.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { showError } from "../ui/toasts.ts";
import { openUsage } from "../usage/open.tsx";

/** A command without an action does not apply to what is in view. */
export type Actions = Record<CommandId, (() => void) | undefined>;

interface View {
  project: Project | undefined;
  thread: ThreadSummary | undefined;
  /** The thread is shown beside its rivals, without its own panes. */
  racing: boolean;
}

function offerRestore(threadId: string): void {
  const last = threadViewNow(threadId)?.turns.at(-1);
  if (last) showDialog(<RestoreDialog threadId={threadId} turn={last.number - 1} />);
  else showError("This thread has no turn to take back.");
}

export function actionsFor({ project, thread, racing }: View): Omit<Actions, "palette" | "shortcuts"> {
  const alone = racing ? undefined : thread;
  const archived = thread?.status === "archived" ? thread : undefined;
  const live = archived ? undefined : thread;
  const busy = live?.status === "idle" ? undefined : live;
  const idle = busy ? undefined : live;
  return {
    newThread: project && (() => openNewThread(project.id)),
    addProject: () => withPickedFolder(openFolder),
    importHistory: () => openSettings("history"),
    settings: () => openSettings(),
    agentSettings: () => openSettings("agents"),
    projectSettings: project && (() => openSettings("project", project.id)),

    nextForYou: project && openNextForYou,
    nextThread: project && (() => stepThread(1)),
    previousThread: project && (() => stepThread(-1)),
    composer: project && !archived && !racing ? focusComposer : undefined,
    filter: project && focusFilter,
    search: openSearch,
    find: alone && openFind,

    review: alone && toggleReview,
    race: alone?.race ? () => openRace(alone) : undefined,
    usage: openUsage,
    terminal: live && alone && (() => toggleTerminal(live.id)),
    newTerminal: live && alone && (() => openTerminal(live.id)),
    lightTheme: () => perform(() => updateSettings({ theme: "light" })),
    darkTheme: () => perform(() => updateSettings({ theme: "dark" })),
    systemTheme: () => perform(() => updateSettings({ theme: "system" })),

    stop: busy && (() => perform(() => api.threads.stop({ thread: busy.id }))),
    restore: idle && alone && (() => offerRestore(idle.id)),
    land: idle && (() => showDialog(<LandDialog threadId={idle.id} />)),
    landSeveral: idle && (() => showDialog(<LandSeveralDialog first={idle} />)),
    editor: live && (() => openInEditor(live.id)),
    reveal: live && (() => window.desktop.revealPath(live.cwd)),
    export: thread && (() => perform(() => exportThread(thread))),
    rename: thread && (() => showDialog(<RenameDialog thread={thread} />)),
    pin: thread && (() => perform(() => api.threads.update({ thread: thread.id, pinned: !thread.pinned }))),
    archive: idle && (() => perform(() => api.threads.archive({ thread: idle.id }))),
    unarchive: archived && (() => perform(() => api.threads.unarchive({ thread: archived.id }))),
    delete: thread && (() => showDialog(<DeleteDialog thread={thread} />)),
  };
}
