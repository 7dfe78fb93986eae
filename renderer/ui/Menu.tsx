import { ContextMenu as BaseContext } from "@base-ui/react/context-menu";
import { Menu as Base } from "@base-ui/react/menu";
import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";

interface MenuProps {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}

function MenuPopup({ align = "start", children }: Omit<MenuProps, "trigger">): ReactNode {
  return (
    <Base.Portal>
      <Base.Positioner align={align} sideOffset={4} className="z-40 outline-none">
        <Base.Popup className="popup max-h-(--available-height) min-w-48 overflow-y-auto p-1">{children}</Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

export function Menu({ trigger, ...popup }: MenuProps): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <MenuPopup {...popup} />
    </Base.Root>
  );
}

/** Opens on a right click on `trigger`. */
export function ContextMenu({ trigger, ...popup }: MenuProps): ReactNode {
  return (
    <BaseContext.Root>
      <BaseContext.Trigger render={trigger} />
      <MenuPopup {...popup} />
    </BaseContext.Root>
  );
}

interface MenuItemProps {
  icon: LucideIcon;
  onClick(): void;
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, children, ...rest }: MenuItemProps): ReactNode {
  return (
    <Base.Item className={clsx("popup-item", danger && "text-danger")} {...rest}>
      <Icon className={clsx(!danger && "text-faint")} />
      {children}
    </Base.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <Base.Separator className="-mx-1 my-1 h-px bg-line" />;
}
