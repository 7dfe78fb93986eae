export const interruptedExitCode = 130;

/** Aborts on Ctrl+C, SIGTERM or SIGHUP. Each is handled once, so that a second one ends the command at once. */
export function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => controller.abort());
  return controller.signal;
}
