import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./Button.tsx";
import { Dialog } from "./Dialog.tsx";
import { closeDialog } from "./dialogs.tsx";
import { ErrorNote } from "./Feedback.tsx";

interface ActionDialogProps {
  title: string;
  description?: ReactNode;
  confirm: string;
  cancel?: string;
  danger?: boolean;
  disabled?: boolean;
  action(): Promise<unknown>;
  /** Runs once the dialog has closed after a success. */
  onDone?(): void;
  children?: ReactNode;
}

/** For `showDialog`: asks before a request. A failure shows inside, and leaves what was typed. */
export function ActionDialog(props: ActionDialogProps): ReactNode {
  const { confirm, cancel = "Cancel", danger, disabled, action, onDone, children, ...heading } = props;
  const request = useMutation({ mutationFn: action, meta: { inline: true } });
  function finish(): void {
    closeDialog();
    onDone?.();
  }
  return (
    <Dialog
      {...heading}
      // Closing during the request would hide its failure.
      onClose={() => request.isPending || closeDialog()}
      onSubmit={() => disabled || request.isPending || request.mutate(undefined, { onSuccess: finish })}
      footer={
        <>
          <Button disabled={request.isPending} onClick={closeDialog}>
            {cancel}
          </Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} disabled={disabled} busy={request.isPending}>
            {confirm}
          </Button>
        </>
      }
    >
      {(children || request.error) && (
        <>
          {children}
          <ErrorNote error={request.error} />
        </>
      )}
    </Dialog>
  );
}
