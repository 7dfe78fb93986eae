import { GitMerge } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadSummary } from "#shared/threads.ts";
import { Button } from "../ui/Button.tsx";
import { showDialog } from "../ui/dialogs.tsx";
import { LandDialog } from "./LandDialog.tsx";

export function LandButton({ thread }: { thread: ThreadSummary }): ReactNode {
  if (thread.status === "archived") return null;
  return (
    <Button
      size="sm"
      icon={GitMerge}
      className="mx-1"
      disabled={thread.status !== "idle"}
      onClick={() => showDialog(<LandDialog threadId={thread.id} />)}
    >
      Land
    </Button>
  );
}
