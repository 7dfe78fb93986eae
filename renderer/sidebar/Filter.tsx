import { ListFilter } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { focusComposer } from "../composer/focus.ts";
import { keysOf } from "../palette/keys.ts";
import { isSubmitKey } from "../ui/Input.tsx";
import { Tooltip } from "../ui/Tooltip.tsx";
import { useCountForYou } from "./attention.ts";
import { openNextForYou, stepThread } from "./moves.ts";
import { filterId, useFilter } from "./store.ts";

function onKeyDown(event: KeyboardEvent): void {
  if (isSubmitKey(event)) stepThread(1);
  else if (event.key === "Escape" && !event.nativeEvent.isComposing) useFilter.setState({ text: "" });
  else return;
  event.preventDefault();
  focusComposer();
}

export function Filter(): ReactNode {
  const { text } = useFilter();
  const count = useCountForYou();
  return (
    <div className="mx-2 mt-2 flex items-center gap-1 pr-1">
      <label className="flex h-7 min-w-0 flex-1 items-center gap-1.5 rounded-md px-2 text-sm outline-accent hover:bg-hover has-focus:bg-canvas has-focus:outline-2 has-focus:-outline-offset-1">
        <ListFilter className={text ? "text-accent" : "text-faint"} />
        <input
          id={filterId}
          type="search"
          aria-label="Filter threads"
          placeholder="Filter"
          value={text}
          onChange={(event) => useFilter.setState({ text: event.target.value })}
          onKeyDown={onKeyDown}
          className="min-w-0 flex-1 outline-none"
        />
      </label>
      {count > 0 && (
        <Tooltip label={`Go to the next (${keysOf("nextForYou")})`}>
          <button
            type="button"
            onClick={openNextForYou}
            className="h-5.5 shrink-0 rounded-full bg-warning/10 px-2 text-xs font-medium text-warning hover:bg-warning/16"
          >
            {count} {count === 1 ? "needs" : "need"} you
          </button>
        </Tooltip>
      )}
    </div>
  );
}
