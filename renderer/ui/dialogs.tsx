import { Fragment, type ReactNode } from "react";
import { create } from "zustand";

const useDialog = create<{ key: number; dialog: ReactNode }>(() => ({ key: 0, dialog: null }));

/** Shows a dialog that outlives whatever opened it, such as a menu or a row that scrolls away. */
export function showDialog(dialog: ReactNode): void {
  useDialog.setState(({ key }) => ({ key: key + 1, dialog }));
}

export function closeDialog(): void {
  showDialog(null);
}

export function DialogOutlet(): ReactNode {
  const { key, dialog } = useDialog();
  return <Fragment key={key}>{dialog}</Fragment>;
}
