import type { Mode, Usage } from "#shared/timeline.ts";

export const modeOptions: { value: Mode; label: string; description: string }[] = [
  { value: "ask", label: "Ask", description: "Asks before every edit and command" },
  { value: "edit", label: "Edit", description: "Edits its own folder, asks for the rest" },
  { value: "plan", label: "Plan", description: "Reads and plans, changes nothing" },
  { value: "full", label: "Full access", description: "Never asks" },
];

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function formatCount(count: number): string {
  return compact.format(count);
}

export function formatUsage({ inputTokens, outputTokens, costUsd }: Usage): string {
  const tokens = `${formatCount(inputTokens)} in · ${formatCount(outputTokens)} out`;
  return costUsd === undefined ? tokens : `${tokens} · $${costUsd.toFixed(costUsd < 0.1 ? 3 : 2)}`;
}

export function formatDuration(durationMs: number): string {
  if (durationMs < 950) return `${Math.max(0.1, durationMs / 1000).toFixed(1)}s`;
  const seconds = Math.round(durationMs / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** The time for today, and the date before that. Unlike "5m ago", it needs no timer to stay true. */
export function formatMoment(at: number): string {
  return (at >= new Date().setHours(0, 0, 0, 0) ? clock : day).format(at);
}
