import { memo, type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { perform } from "./api/client.ts";
import { useSettings } from "./api/queries.ts";
import { LinkedThread } from "./markdown/linked-thread.ts";
import { Commands } from "./palette/Commands.tsx";
import { openFolder } from "./projects/add.tsx";
import { FirstStart } from "./projects/FirstStart.tsx";
import { NewThread } from "./projects/NewThread.tsx";
import { RaceView } from "./race/RaceView.tsx";
import { ReviewPane } from "./review/ReviewPane.tsx";
import { useReview } from "./review/store.ts";
import { SettingsDialog } from "./settings/SettingsDialog.tsx";
import { Attention } from "./sidebar/attention.ts";
import { Sidebar } from "./sidebar/Sidebar.tsx";
import { useCurrentProject, useCurrentThread, useNavigation } from "./state/navigation.ts";
import { useOverview } from "./state/overview.ts";
import { TerminalPane } from "./terminal/TerminalPane.tsx";
import { ThreadPane } from "./thread/ThreadPane.tsx";
import { Boundary, Failure } from "./ui/Boundary.tsx";
import { DialogOutlet } from "./ui/dialogs.tsx";
import { Loading } from "./ui/Feedback.tsx";
import { Splitter } from "./ui/Splitter.tsx";
import { Toaster } from "./ui/Toaster.tsx";

const usePaneWidths = create(persist(() => ({ sidebar: 256, review: 560 }), { name: "panes" }));

const Panes = memo(function Panes(): ReactNode {
  const widths = usePaneWidths();
  const project = useCurrentProject();
  const thread = useCurrentThread();
  const race = useNavigation(({ racing }) => racing) ? thread?.race : undefined;
  const reviewing = useReview(({ open }) => open);
  return (
    <>
      <nav
        aria-label="Projects and threads"
        style={{ width: widths.sidebar }}
        className="flex min-w-48 flex-col bg-panel"
      >
        <Sidebar />
      </nav>
      <Splitter
        label="Resize the sidebar"
        side="left"
        width={widths.sidebar}
        min={192}
        max={480}
        onResize={(sidebar) => usePaneWidths.setState({ sidebar })}
      />
      <main className="flex min-w-100 flex-1 flex-col">
        <Boundary key={thread?.id ?? project?.id}>
          {!project ? (
            <FirstStart />
          ) : race ? (
            <RaceView race={race} />
          ) : thread ? (
            <LinkedThread value={thread.id}>
              <div className="flex min-h-0 flex-1 flex-col">
                <ThreadPane thread={thread} />
              </div>
              <TerminalPane thread={thread.id} />
            </LinkedThread>
          ) : (
            <NewThread project={project} />
          )}
        </Boundary>
      </main>
      {thread && reviewing && !race && (
        <>
          <Splitter
            label="Resize the review"
            side="right"
            width={widths.review}
            min={280}
            max={2400}
            onResize={(review) => usePaneWidths.setState({ review })}
          />
          <aside aria-label="Review" style={{ width: widths.review }} className="flex min-w-70 shrink-100 flex-col">
            <Boundary key={thread.id}>
              <ReviewPane thread={thread} />
            </Boundary>
          </aside>
        </>
      )}
    </>
  );
});

export function App(): ReactNode {
  const { theme } = useSettings();
  const loaded = useOverview((overview) => overview.loaded);
  const error = useOverview((overview) => overview.error);
  useEffect(() => window.desktop.setTheme(theme), [theme]);
  useEffect(() => window.desktop.onOpenFolder((path) => perform(() => openFolder(path))), []);
  return (
    <div className="flex h-full">
      {error ? (
        <Failure title="Skein lost touch with its engine" error={error} />
      ) : loaded ? (
        <Panes />
      ) : (
        <Loading label="Starting" />
      )}
      <Commands />
      <Attention />
      <SettingsDialog />
      <DialogOutlet />
      <Toaster />
    </div>
  );
}
