import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/message-port";
import { createTanstackQueryUtils } from "@orpc/tanstack-query";
import { MutationCache, MutationObserver, notifyManager, QueryClient } from "@tanstack/react-query";
import type { Api } from "#shared/api/contract.ts";
import { toClientPort } from "#shared/api/control.ts";
import { wireOptions } from "#shared/api/wire.ts";
import type { Desktop } from "#shared/desktop.ts";
import { showError } from "../ui/toasts.ts";

declare global {
  interface Window {
    desktop: Desktop;
  }
}

const port = await new Promise<MessagePort>((resolve) => {
  window.addEventListener("message", function onPort({ data, source, ports: [offered] }) {
    if (source !== window || data !== "engine-port" || !offered) return;
    window.removeEventListener("message", onPort);
    resolve(offered);
  });
  window.desktop.connect();
});

const clientPort = toClientPort({
  postMessage: (message) => port.postMessage(message),
  on: (event: "message" | "close", listener: (event: { data: string }) => void) =>
    port.addEventListener(event as "message", listener),
  close: () => port.close(),
});
export const api: Api = createORPCClient(new RPCLink({ port: clientPort, ...wireOptions }));
port.start();

/** The same procedures as options for `useQuery` and `useMutation`. */
export const orpc = createTanstackQueryUtils(api);

// By default a result waits for a timer, and a ticked box would show unticked for a frame.
notifyManager.setScheduler(queueMicrotask);

/** A failed mutation shows a toast, unless it has `meta: { inline: true }` and shows the error itself. */
export const queryClient = new QueryClient({
  // The engine is local: being offline must not pause a request, and a refusal will not change on a retry.
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _input, _context, mutation) => {
      if (!mutation.meta?.inline) showError(error);
    },
  }),
});

/** Runs a mutation whose progress no component shows, such as a menu's action. */
export function perform(request: () => Promise<unknown>): void {
  new MutationObserver(queryClient, { mutationFn: request }).mutate().catch(() => {});
}
