import type { Thread } from "./thread.ts";

// Past a plan's limit an agent may go on at the user's expense. The turn that runs goes on; no other starts unasked.

export function isAwaitingPaidUsageConsent(thread: Thread): boolean {
  return thread.engine.paidUsageConsents.get(thread.record.agent)?.has(thread.id) === false;
}

function announceConsent(thread: Thread): void {
  thread.announceState({ isAwaitingPaidUsageConsent: isAwaitingPaidUsageConsent(thread) });
}

/** The consent holds for this thread until the agent is back within its plan. */
export function acceptPaidUsage(thread: Thread): void {
  if (!isAwaitingPaidUsageConsent(thread)) return;
  thread.engine.paidUsageConsents.get(thread.record.agent)!.add(thread.id);
  announceConsent(thread);
}

/** Shows a notice in the running turn, if its agent is on paid usage. */
export function showPaidUsageNotice(thread: Thread): void {
  if (!thread.engine.paidUsageConsents.has(thread.record.agent)) return;
  const text = "Your plan's usage limit is reached, and this turn is billed as extra usage.";
  thread.turn?.rows.apply({ type: "item", item: { id: "paid-usage", kind: "notice", level: "warning", text } });
}

/** Records what the thread's agent reported. It holds for all threads of that agent, which share its account. */
export function recordPaidUsage(thread: Thread, isPaid: boolean): void {
  const { paidUsageConsents, threads } = thread.engine;
  const { agent } = thread.record;
  if (isPaid === paidUsageConsents.has(agent)) return;
  if (isPaid) paidUsageConsents.set(agent, new Set());
  else paidUsageConsents.delete(agent);
  for (const other of threads.values().filter(({ record }) => record.agent === agent)) {
    showPaidUsageNotice(other);
    announceConsent(other);
  }
}
