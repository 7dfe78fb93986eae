import { clsx } from "clsx";
import type { KeyboardEvent, ReactNode } from "react";
import { formatCount } from "../format.ts";

interface Bar {
  start: number;
  /** From the bottom up. */
  parts: { colour: string; tokens: number }[];
}

interface ChartProps {
  bars: Bar[];
  pointed: number | null;
  onPoint(index: number | null): void;
}

export const dayFormat = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

const totalOf = ({ parts }: Bar): number => parts.reduce((sum, { tokens }) => sum + tokens, 0);

/** The least round number at or above the value whose half is round too. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value)! * power;
}

export function Chart({ bars, pointed, onPoint }: ChartProps): ReactNode {
  const top = roundUp(Math.max(10, ...bars.map(totalOf)));
  const last = bars.length - 1;
  const bar = bars[pointed ?? last]!;
  function onKeyDown({ key }: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) onPoint(Math.max(0, Math.min(last, pointed === null ? last : pointed + by)));
  }
  return (
    <div className="grid shrink-0 grid-cols-[2.5rem_1fr] gap-x-2 gap-y-1.5 text-xs text-faint tabular-nums">
      <div className="-my-2 flex flex-col justify-between text-right">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{formatCount(value)}</span>
        ))}
      </div>
      <div
        role="slider"
        tabIndex={0}
        aria-label="Tokens by day"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={pointed ?? last}
        aria-valuetext={`${dayFormat.format(bar.start)}: ${formatCount(totalOf(bar))} tokens`}
        onKeyDown={onKeyDown}
        onBlur={() => onPoint(null)}
        onPointerLeave={() => onPoint(null)}
        className="relative flex h-[clamp(7rem,24vh,13rem)] border-y outline-offset-4 before:absolute before:inset-x-0 before:top-1/2 before:border-t before:border-line"
      >
        {bars.map(({ start, parts }, index) => (
          <div
            key={start}
            onPointerEnter={() => onPoint(index)}
            className={clsx(
              "relative flex min-w-0 flex-1 flex-col-reverse items-center",
              index === pointed && "bg-active",
            )}
          >
            {parts.map(({ colour, tokens }, part) => (
              <div
                key={part}
                style={{ height: `${(100 * tokens) / top}%`, background: colour }}
                className="w-3/4 max-w-14 last:rounded-t-[3px]"
              />
            ))}
          </div>
        ))}
      </div>
      <div className="col-start-2 flex justify-between">
        {[0, Math.round(last / 2), last].map((index) => (
          <span key={index}>{dayFormat.format(bars[index]!.start)}</span>
        ))}
      </div>
    </div>
  );
}
