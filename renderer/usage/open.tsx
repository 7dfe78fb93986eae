import { perform } from "../api/client.ts";
import { showDialog } from "../ui/dialogs.tsx";

export function openUsage(): void {
  perform(() => import("./UsagePage.tsx").then(({ UsagePage }) => showDialog(<UsagePage />)));
}
