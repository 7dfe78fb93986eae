import { type ReactNode, useId } from "react";
import type { Option } from "./Select.tsx";

interface SegmentedProps<Value> {
  label: string;
  value: Value;
  options: Option<Value>[];
  onChange(value: NoInfer<Value>): void;
}

/** A few choices side by side, of which one is on. */
export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>): ReactNode {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex flex-wrap gap-0.5 rounded-lg bg-active p-0.5">
      {options.map((option) => (
        <label
          key={option.value}
          className="relative flex h-7 flex-auto items-center justify-center gap-1.5 rounded-md px-3 font-medium whitespace-nowrap text-muted outline-accent hover:text-ink has-checked:bg-raised has-checked:text-ink has-checked:shadow-card has-focus-visible:outline-2 dark:has-checked:bg-line-strong"
        >
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
            className="absolute inset-0 appearance-none outline-none"
          />
          {option.label}
          {option.description && <span className="text-xs font-normal text-muted">{option.description}</span>}
        </label>
      ))}
    </div>
  );
}
