import { setImmediate as breathe } from "node:timers/promises";
import type { UsageDay } from "#shared/api/tools.ts";
import type { Database } from "./store/database.ts";

// Its expressions are those of the index `turns_usage`, so that no turn's document is read.
const sql = `
  SELECT data ->> 'agent' AS agent, data ->> 'model' AS model, count(*) AS turns,
    total(data ->> '$.usage.inputTokens') AS inputTokens,
    total(data ->> '$.usage.cachedTokens') AS cachedTokens,
    total(data ->> '$.usage.outputTokens') AS outputTokens,
    sum(data ->> '$.usage.costUsd') AS costUsd
  FROM turns
  WHERE data ->> 'usage' IS NOT NULL AND data ->> 'inherited' IS NULL
    AND data ->> 'startedAt' >= ? AND data ->> 'startedAt' < ?
  GROUP BY 1, 2`;

type Row = Omit<UsageDay["models"][number], "costUsd"> & { costUsd: number | null };

/** Set-aside turns count, since their tokens were spent. A fork's copies of turns do not. */
export async function usageByDay(db: Database, days: number): Promise<UsageDay[]> {
  const now = new Date();
  const midnight = (daysAgo: number): number => +new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo);
  const result: UsageDay[] = [];
  for (let daysAgo = days - 1; daysAgo >= 0; daysAgo--) {
    const rows = db.all<Row>(sql, midnight(daysAgo), midnight(daysAgo - 1));
    result.push({
      start: midnight(daysAgo),
      models: rows.map((row) => ({ ...row, costUsd: row.costUsd ?? undefined })),
    });
    if (rows.length > 0) await breathe();
  }
  return result;
}
