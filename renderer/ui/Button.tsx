import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Spinner } from "./Feedback.tsx";
import { Tooltip } from "./Tooltip.tsx";

const variants = {
  primary: "bg-accent-fill text-on-fill hover:brightness-110 focus-visible:outline-offset-2",
  secondary: "border border-line-strong bg-raised hover:bg-hover",
  ghost:
    "text-muted hover:bg-hover hover:text-ink aria-pressed:bg-active aria-pressed:text-ink data-popup-open:bg-active",
  danger: "bg-danger-fill text-on-fill hover:brightness-110 focus-visible:outline-offset-2",
};

const base =
  "inline-flex shrink-0 items-center justify-center rounded-md font-medium whitespace-nowrap disabled:pointer-events-none disabled:opacity-45";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof variants;
  size?: "sm" | "md";
  icon?: LucideIcon;
  /** Shows a spinner and takes no clicks. */
  busy?: boolean;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant = "secondary", size = "md", icon: Icon, busy, disabled, className, children, ...rest } = props;
  const sizing = size === "sm" ? "h-6 gap-1 px-2 text-sm" : "h-7.5 gap-1.5 px-3";
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(base, variants[variant], sizing, className)}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** `label` is both the accessible name and the tooltip. */
export function IconButton(props: Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string }): ReactNode {
  const { variant = "ghost", size = "md", icon: Icon, label, busy, disabled, className, ...rest } = props;
  return (
    <Tooltip label={label}>
      <button
        type="button"
        aria-label={label}
        disabled={disabled || busy}
        className={clsx(base, variants[variant], size === "sm" ? "size-6" : "size-7.5", className)}
        {...rest}
      >
        {busy ? <Spinner /> : <Icon className={clsx(size === "md" && "size-4")} />}
      </button>
    </Tooltip>
  );
}
