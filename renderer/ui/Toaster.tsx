import { Toast } from "@base-ui/react/toast";
import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { toasts } from "./toasts.ts";

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root
      key={toast.id}
      toast={toast}
      swipeDirection={[]}
      aria-label="Error"
      className="popup flex items-start gap-2.5 p-3 data-limited:hidden"
    >
      <CircleAlert className="mt-0.5 size-4 text-danger" />
      <Toast.Description className="max-h-60 min-w-0 flex-1 overflow-auto wrap-anywhere whitespace-pre-wrap" />
      <Toast.Close aria-label="Dismiss" className="rounded p-0.5 text-faint hover:text-ink">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}

export function Toaster(): ReactNode {
  return (
    <Toast.Provider toastManager={toasts}>
      <Toast.Portal>
        <Toast.Viewport className="fixed top-13 right-4 z-50 flex w-90 flex-col gap-2 outline-none">
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}
