import type { ModelUsage, SDKResultMessage } from "@anthropic-ai/claude-agent-sdk/core";
import type { TurnError, Usage } from "#shared/timeline.ts";
import type { Incoming } from "./launch.ts";

/** `subtype` misleads: a failed request is a `success`. */
export function errorOf(result: SDKResultMessage): TurnError | undefined {
  if (result.subtype !== "success") return { message: result.errors.join("\n") || "Claude Code could not finish." };
  if (result.is_error) return { message: result.result, httpStatus: result.api_error_status ?? undefined };
  if (result.stop_reason === "max_tokens") return { message: "The answer was cut off at the model's output limit." };
  return undefined;
}

/** Claude Code tries a refused key for three minutes. One more try is enough for it to renew a sign-in. */
export function refusal(message: Incoming): TurnError | undefined {
  if (message.type !== "system" || message.subtype !== "api_retry") return undefined;
  const { error, attempt, max_retries, error_status } = message;
  if (error !== "authentication_failed" || attempt < 2 || attempt >= max_retries) return undefined;
  return {
    message: 'The endpoint refused the key or sign-in. Check the key, or run "claude" in a terminal and sign in again.',
    httpStatus: error_status ?? undefined,
  };
}

type Result = SDKResultMessage & { model_usage_since_last_result?: Record<string, ModelUsage> };

/** `modelUsage` and `total_cost_usd` are running totals. Older releases tell only the main thread's share of a turn. */
export function addUsage(before: Usage | undefined, result: Result, paysListPrice: boolean): Usage {
  const { usage, model_usage_since_last_result: byModel } = result;
  const parts = byModel
    ? Object.values(byModel)
    : [
        {
          inputTokens: usage.input_tokens,
          outputTokens: usage.output_tokens,
          cacheReadInputTokens: usage.cache_read_input_tokens,
          cacheCreationInputTokens: usage.cache_creation_input_tokens,
          costUSD: 0,
          costBasis: "unknown",
        },
      ];
  const sum = (start: number | undefined, of: (part: (typeof parts)[number]) => number): number =>
    parts.reduce((total, part) => total + of(part), start ?? 0);
  const priced =
    paysListPrice && parts.every((part) => part.costBasis !== "unknown") && (!before || before.costUsd !== undefined);
  return {
    inputTokens: sum(
      before?.inputTokens,
      (part) => part.inputTokens + part.cacheReadInputTokens + part.cacheCreationInputTokens,
    ),
    cachedTokens: sum(before?.cachedTokens, (part) => part.cacheReadInputTokens),
    outputTokens: sum(before?.outputTokens, (part) => part.outputTokens),
    costUsd: priced ? sum(before?.costUsd, (part) => part.costUSD) : undefined,
  };
}
