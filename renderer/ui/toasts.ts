import { Toast } from "@base-ui/react/toast";

export const toasts = Toast.createToastManager();

const errorTimeoutMs = 15_000;

export function showError(error: Error | string): void {
  const description = typeof error === "string" ? error : error.message;
  // The id makes a repeated failure refresh its toast instead of adding another.
  toasts.add({ id: description, description, timeout: errorTimeoutMs });
}
