import { z } from "zod";
import { foldReason, type ReviewFile } from "#shared/review.ts";
import { numberedLines } from "../git/review/hunks.ts";

const diffCharacters = 200_000;
const namedFiles = 300;

const report = z.object({
  summary: z.string().catch(""),
  findings: z.array(
    z.object({
      path: z.string(),
      line: z.int().min(0).catch(0),
      endLine: z.int().min(0).catch(0),
      comment: z.string(),
    }),
  ),
});

type Report = z.infer<typeof report>;

export const isWorthReading = (file: ReviewFile): boolean => !file.binary && !foldReason(file);

/** Models miscount lines, so each line of the new side comes with its number. */
function numbered(hunks: string): string {
  const lines = numberedLines(hunks).map(({ text, new: line }) => `${/^[ +]/.test(text) ? line : ""}\t${text}`);
  return [...lines].join("");
}

/** `hunks` has the files that are worth reading, by path. */
export function reviewRequest(task: string, root: string, files: ReviewFile[], hunks: Map<string, string>): string {
  const shown: string[] = [];
  const others: string[] = [];
  let room = diffCharacters;
  for (const { path, status, oldPath } of files) {
    const heading = `${path} (${status}${oldPath ? ` from ${oldPath}` : ""})`;
    const lines = numbered(hunks.get(path) ?? "");
    const fits = lines !== "" && lines.length <= room;
    if (fits) room -= lines.length;
    (fits ? shown : others).push(fits ? `=== ${heading}\n${lines}` : heading);
  }
  if (others.length > namedFiles) others.splice(namedFiles, Infinity, `and ${others.length - namedFiles} more`);
  return [
    "Review the change below, which another agent made. Look for bugs, missed cases and risks; skip praise and style.",
    `You may read and search files under ${root}. Every edit and command will be refused, and nobody can answer questions. Write no plan: your answer is the review.`,
    `The agent was asked:\n<task>\n${task}\n</task>`,
    `<diff>\n${shown.join("")}</diff>`,
    ...(others.length > 0 ? [`Also changed, but not shown:\n${others.join("\n")}`] : []),
    "End your answer with one JSON block in this form. Give paths as above, and the line numbers at the left of the diff. Leave the list empty if all is well.",
    '```json\n{"summary": "One or two sentences", "findings": [{"path": "src/a.ts", "line": 10, "endLine": 12, "comment": "What is wrong, and what to do"}]}\n```',
  ].join("\n\n");
}

/** The last report in an answer, or null. A comment can itself hold braces and fences. */
export function parseReport(answer: string): Report | null {
  const starts = [...answer.matchAll(/\{\s*"(summary|findings)"/g)].map(({ index }) => index);
  const ends = [...answer.matchAll(/\}(?=\s*(```|$))/g)].map(({ index }) => index + 1);
  for (const start of starts.reverse()) {
    for (const end of ends.filter((at) => at > start)) {
      try {
        return report.parse(JSON.parse(answer.slice(start, end)));
      } catch {
        continue;
      }
    }
  }
  return null;
}
