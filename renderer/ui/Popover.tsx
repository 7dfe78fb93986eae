import { Popover as Base } from "@base-ui/react/popover";
import type { ReactElement, ReactNode } from "react";

interface PopoverProps {
  trigger: ReactElement;
  title: string;
  side?: "top" | "bottom";
  children: ReactNode;
}

export function Popover({ trigger, title, side = "bottom", children }: PopoverProps): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner side={side} align="end" sideOffset={6} className="z-40">
          <Base.Popup className="popup flex max-h-[min(30rem,var(--available-height))] w-84 flex-col gap-2.5 overflow-y-auto p-3.5">
            <Base.Title className="font-semibold">{title}</Base.Title>
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
