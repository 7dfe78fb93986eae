import { Dialog as Base } from "@base-ui/react/dialog";
import { clsx } from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose(): void;
  /** The buttons, with the main one last. */
  footer?: ReactNode;
  /** Makes the dialog a form, so that Enter and a `type="submit"` button call this. */
  onSubmit?(): void;
  /** `lg` has a fixed height and leaves padding and scrolling to its children. */
  size?: "md" | "lg";
  children?: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({
  title,
  description,
  onClose,
  footer,
  onSubmit,
  size = "md",
  children,
}: DialogProps): ReactNode {
  const large = size === "lg";
  const form = onSubmit && (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit();
      }}
    />
  );
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 bg-scrim" />
        <Base.Popup
          render={form}
          className={clsx(
            "popup fixed top-1/2 left-1/2 flex max-h-[88vh] max-w-[92vw] -translate-1/2 flex-col overflow-hidden rounded-xl",
            large ? "h-160 w-210" : "w-130",
          )}
        >
          <div className={clsx("px-5 pt-4 pr-12 pb-3", large && "border-b")}>
            <Base.Title className="text-lg font-semibold wrap-anywhere">{title}</Base.Title>
            {description && (
              <Base.Description className="mt-1 wrap-anywhere text-muted">{description}</Base.Description>
            )}
          </div>
          {children && (
            <div className={clsx("flex min-h-0 flex-1", !large && "flex-col gap-3 overflow-y-auto px-5 pt-1 pb-4")}>
              {children}
            </div>
          )}
          {footer && <div className="flex justify-end gap-2 border-t bg-hover/50 px-5 py-3">{footer}</div>}
          <Base.Close
            aria-label="Close"
            className="absolute top-4 right-4 rounded-md p-1 text-faint hover:bg-hover hover:text-ink"
          >
            <X className="size-4" />
          </Base.Close>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
