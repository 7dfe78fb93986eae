import type { CheckResult } from "#shared/races.ts";

const maxOutputLength = 12_000;

/** Uses a fence that is longer than any run of backticks in `text`. */
function toCodeBlock(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** The prompt that gives a failed check to the agent. It holds the last `maxOutputLength` characters of `output`. */
export function buildCheckFailurePrompt({ command, output, exitCode }: CheckResult): string {
  const fullOutput = output.trimEnd();
  const heading = fullOutput.length > maxOutputLength ? "The end of its output:" : "Its output:";
  return [
    `The project's check failed${exitCode === undefined ? "" : ` with exit code ${exitCode}`}. Fix the cause, and do not weaken the check.`,
    toCodeBlock(command),
    fullOutput
      ? `${heading}\n\n${toCodeBlock(fullOutput.slice(-maxOutputLength).toWellFormed())}`
      : "It printed nothing.",
  ].join("\n\n");
}
