import { Select as Base } from "@base-ui/react/select";
import { clsx } from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export interface Option<Value> {
  value: Value;
  label: string;
  description?: string;
  group?: string;
  disabled?: boolean;
}

interface SelectProps<Value> {
  /** The accessible name. */
  label: string;
  value: Value;
  options: Option<Value>[];
  onChange(value: NoInfer<Value>): void;
  onOpen?(): void;
  /** `ghost` is for toolbars, `field` for forms. */
  variant?: "field" | "ghost";
  icon?: LucideIcon;
  disabled?: boolean;
  className?: string;
}

const variants = {
  field: "h-7.5 justify-between gap-2 border border-line-strong bg-raised px-2.5",
  ghost: "h-7 gap-1.5 px-2 text-sm text-muted hover:text-ink data-popup-open:bg-active",
};

export function Select<Value extends string | number>(props: SelectProps<Value>): ReactNode {
  const { label, value, options, onChange, onOpen, variant = "field", icon: Icon, disabled, className } = props;
  return (
    <Base.Root
      value={value}
      disabled={disabled}
      onValueChange={(next) => next !== null && onChange(next)}
      onOpenChange={(open) => open && onOpen?.()}
    >
      <Base.Trigger
        aria-label={label}
        className={clsx(
          "inline-flex min-w-0 items-center rounded-md hover:bg-hover disabled:opacity-45",
          variants[variant],
          className,
        )}
      >
        {Icon && <Icon />}
        <span className="truncate">{options.find((option) => option.value === value)?.label ?? value}</span>
        <ChevronDown className="size-3 text-faint @max-md:hidden" />
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner align="start" alignItemWithTrigger={false} sideOffset={4} className="z-40 outline-none">
          <Base.Popup className="popup max-h-[min(24rem,var(--available-height))] max-w-96 min-w-[max(10rem,var(--anchor-width))] overflow-y-auto p-1">
            {[...Map.groupBy(options, (option) => option.group)].map(([group, members]) => (
              <Base.Group key={group ?? ""}>
                {group && <Base.GroupLabel className="popup-label">{group}</Base.GroupLabel>}
                {members.map((option) => (
                  <Base.Item
                    key={option.value}
                    value={option.value}
                    label={option.label}
                    disabled={option.disabled}
                    className="popup-item"
                  >
                    <div className="min-w-0 flex-1">
                      <Base.ItemText className="truncate">{option.label}</Base.ItemText>
                      {option.description && <div className="text-xs text-faint">{option.description}</div>}
                    </div>
                    <Check className={clsx("text-accent", option.value !== value && "invisible")} />
                  </Base.Item>
                ))}
              </Base.Group>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
