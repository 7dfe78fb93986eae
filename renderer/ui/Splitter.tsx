import { clsx } from "clsx";
import type { KeyboardEvent, PointerEvent, ReactNode } from "react";

interface SplitterProps {
  label: string;
  /** The side on which the pane that it resizes lies. */
  side: "left" | "right" | "bottom";
  /** For a pane at the bottom, its height. */
  width: number;
  min: number;
  max: number;
  onResize(width: number): void;
}

const keySteps: Record<string, number> = { ArrowLeft: -24, ArrowRight: 24, ArrowUp: -24, ArrowDown: 24 };

/** The hairline between two panes, moved by dragging or with the arrow keys. */
export function Splitter({ label, side, width, min, max, onResize }: SplitterProps): ReactNode {
  const isLevel = side === "bottom";
  function moveBy(line: Element, distance: number): void {
    // A narrow window can have squeezed the pane below its chosen width.
    const pane = side === "left" ? line.previousElementSibling : line.nextElementSibling;
    const wanted = (isLevel ? pane!.clientHeight : pane!.clientWidth) + (side === "left" ? distance : -distance);
    onResize(Math.round(Math.min(max, Math.max(min, wanted))));
  }
  function onPointerMove({ currentTarget: line, pointerId, clientX, clientY }: PointerEvent): void {
    const { left, top } = line.getBoundingClientRect();
    if (line.hasPointerCapture(pointerId)) moveBy(line, isLevel ? clientY - top : clientX - left);
  }
  function onKeyDown({ currentTarget: line, key }: KeyboardEvent): void {
    if (keySteps[key]) moveBy(line, keySteps[key]);
  }
  return (
    <div
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={isLevel ? "horizontal" : "vertical"}
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
      className={clsx(
        "relative z-10 shrink-0 bg-line select-none after:absolute hover:bg-accent",
        isLevel
          ? "h-px cursor-row-resize after:inset-x-0 after:-inset-y-1"
          : "w-px cursor-col-resize after:-inset-x-1 after:inset-y-0",
      )}
    />
  );
}
