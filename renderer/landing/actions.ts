import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { orpc, queryClient } from "../api/client.ts";

export interface Action {
  /** Shown while it runs, such as "Pushing". */
  doing: string;
  /** It may give a sentence that says what was done. */
  run(options: { signal: AbortSignal }): Promise<string | void>;
}

export interface Actions {
  /** The one that is running, if any. */
  doing: string | undefined;
  /** The last one that was started. */
  last: string | undefined;
  done: string | undefined;
  error: Error | null;
  start(action: Action): void;
  stop(): void;
}

/** Runs a dialog's actions one at a time, and reads the repository again after each. */
export function useActions(): Actions {
  const controller = useRef<AbortController>(null);
  useEffect(() => () => controller.current?.abort(), []);
  const { mutate, isPending, variables, data, error } = useMutation({
    async mutationFn({ run }: Action) {
      const { signal } = (controller.current = new AbortController());
      return run({ signal }).catch((cause: unknown) => (signal.aborted ? "Stopped." : Promise.reject(cause)));
    },
    onSettled: () => queryClient.invalidateQueries({ queryKey: orpc.landing.preview.key() }),
    meta: { inline: true },
  });
  return {
    doing: isPending ? variables.doing : undefined,
    last: variables?.doing,
    done: data || undefined,
    error,
    start: (action) => void (isPending || mutate(action)),
    stop: () => controller.current?.abort(),
  };
}
