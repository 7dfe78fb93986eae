import { useQuery } from "@tanstack/react-query";
import { FolderPlus } from "lucide-react";
import type { ReactNode } from "react";
import { orpc } from "../api/client.ts";
import { ImportOffer } from "../history/Import.tsx";
import { AgentList } from "../settings/AgentList.tsx";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Feedback.tsx";
import { Logo } from "../ui/Logo.tsx";
import { openFolder, withPickedFolder } from "./add.tsx";

export function FirstStart(): ReactNode {
  const info = useQuery(orpc.app.info.queryOptions()).data;
  return (
    <div className="flex-1 overflow-y-auto">
      <div className="mx-auto flex max-w-160 flex-col gap-7 px-8 pt-[9vh] pb-10">
        <div>
          <Logo className="mb-4 size-10" />
          <h1 className="text-xl font-semibold tracking-tight">Welcome to Skein</h1>
          <p className="mt-1 text-md text-muted">
            Run coding agents side by side. Each thread gets its own git worktree, and every turn a checkpoint that you
            can go back to.
          </p>
        </div>
        {info?.git === null && (
          <Callout tone="error">
            Git was not found. Install it from{" "}
            <a className="underline" href="https://git-scm.com/downloads" target="_blank" rel="noreferrer">
              git-scm.com
            </a>
            , then start Skein again.
          </Callout>
        )}
        <div className="flex items-center gap-4 rounded-xl border bg-panel p-4">
          <div className="flex-1">
            <h2 className="text-md font-medium">Start with a project</h2>
            <p className="text-muted">Pick a git repository, or a folder to make one of.</p>
          </div>
          <Button variant="primary" icon={FolderPlus} onClick={() => withPickedFolder(openFolder)}>
            Add project
          </Button>
        </div>
        <ImportOffer />
        <AgentList />
      </div>
    </div>
  );
}
