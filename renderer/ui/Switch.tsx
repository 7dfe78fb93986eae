import { Switch as Base } from "@base-ui/react/switch";
import type { ReactNode } from "react";

interface SwitchProps {
  /** The accessible name. */
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
  disabled?: boolean;
}

export function Switch({ label, onChange, ...rest }: SwitchProps): ReactNode {
  return (
    <Base.Root
      aria-label={label}
      onCheckedChange={(checked) => onChange(checked)}
      className="flex h-4.5 w-8 shrink-0 rounded-full bg-line-strong p-0.5 outline-offset-2 data-checked:bg-accent-fill data-disabled:opacity-45"
      {...rest}
    >
      <Base.Thumb className="size-3.5 rounded-full bg-on-fill shadow-card transition-transform data-checked:translate-x-3.5" />
    </Base.Root>
  );
}
