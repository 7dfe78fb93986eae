import { useMutation, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { type Edit, type ReviewFile, type Side, type Span, turnOfLine } from "#shared/review.ts";
import { orpc } from "../api/client.ts";
import { setMark } from "../history/mark.ts";
import { useIsIdle } from "../state/overview.ts";
import { Button, IconButton } from "../ui/Button.tsx";
import { Tooltip } from "../ui/Tooltip.tsx";
import { useReview } from "./store.ts";

/** A changed line, and the edit that it is part of. */
export interface Spot {
  file: ReviewFile;
  side: Side;
  line: number;
  edit: Edit;
}

interface ToolProps {
  threadId: string;
  span: Span;
}

export function RevertFile({ threadId: thread, span, file }: ToolProps & { file: ReviewFile }): ReactNode {
  const revert = useMutation(orpc.review.revert.mutationOptions());
  const idle = useIsIdle(thread);
  return (
    <IconButton
      size="sm"
      label="Revert file"
      icon={Undo2}
      disabled={!idle}
      busy={revert.isPending}
      onClick={() => revert.mutate({ thread, span, file })}
    />
  );
}

/** Who wrote a changed line, and a way to take its hunk back. */
export function EditTools({ threadId: thread, span, spot }: ToolProps & { spot: Spot }): ReactNode {
  const { file, side, line, edit } = spot;
  const { data: steps } = useQuery(
    orpc.review.history.queryOptions({ input: { thread, span, file }, staleTime: Infinity }),
  );
  const revert = useMutation(orpc.review.revert.mutationOptions());
  const idle = useIsIdle(thread);
  const turn = steps && turnOfLine(steps, side, line);
  function goToTurn(): void {
    useReview.setState({ maximized: false });
    setMark({ threadId: thread, turn: turn!.number, item: null, terms: [], nth: 0, passing: true });
  }
  return (
    <>
      {turn && (
        <Tooltip label={turn.prompt}>
          <Button size="sm" variant="ghost" className="px-1.5! text-xs!" onClick={goToTurn}>
            Turn {turn.number}
          </Button>
        </Tooltip>
      )}
      {turn === null && (
        <span title="Changed outside a turn" className="px-1.5 text-xs whitespace-nowrap text-faint">
          No turn
        </span>
      )}
      <IconButton
        size="sm"
        label="Revert hunk"
        icon={Undo2}
        disabled={!idle}
        busy={revert.isPending}
        onClick={() => revert.mutate({ thread, span, file, edit })}
      />
    </>
  );
}
