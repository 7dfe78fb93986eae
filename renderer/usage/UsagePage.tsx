import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { UsageDay } from "#shared/api/tools.ts";
import { orpc } from "../api/client.ts";
import { useAgents } from "../api/queries.ts";
import { formatCount, plural } from "../format.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { closeDialog } from "../ui/dialogs.tsx";
import { EmptyState, ErrorNote, Loading } from "../ui/Feedback.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { Chart, dayFormat } from "./Chart.tsx";

type Spent = UsageDay["models"];

const periods = [
  { value: "7", label: "Week" },
  { value: "30", label: "Month" },
  { value: "90", label: "Quarter" },
  { value: "365", label: "Year" },
];
const splits = [
  { value: "agent", label: "By agent" },
  { value: "model", label: "By model" },
];
const colours = ["#6a66e8", "#1fa99a", "#e59a2b", "#d9608f", "#4a9fe8", "#86a83a"];
const otherColour = "#8b8b98";
const columns = {
  Turns: "turns",
  Input: "inputTokens",
  "Of it cached": "cachedTokens",
  Output: "outputTokens",
} as const;

const sum = (spent: Spent, key: (typeof columns)[keyof typeof columns] | "costUsd"): number =>
  spent.reduce((total, each) => total + (each[key] ?? 0), 0);
const tokensOf = (spent: Spent): number => sum(spent, "inputTokens") + sum(spent, "outputTokens");

function Report({ days, byModel }: { days: UsageDay[]; byModel: boolean }): ReactNode {
  const agents = useAgents().data;
  const [pointed, setPointed] = useState<number | null>(null);
  function nameOf({ agent: id, model }: Spent[number]): string {
    const agent = agents?.find((each) => each.id === id);
    const modelName = agent?.models.find((each) => each.id === model)?.name ?? model ?? "default model";
    return (agent?.name ?? id) + (byModel ? ` · ${modelName}` : "");
  }
  const all = days.flatMap(({ models }) => models);
  const series = [...Map.groupBy(all, nameOf)]
    .sort(([, a], [, b]) => tokensOf(b) - tokensOf(a))
    .map(([name], index) => ({ name, colour: colours[index] ?? otherColour }));
  function split(spent: Spent): { name: string; colour: string; spent: Spent }[] {
    const groups = Map.groupBy(spent, nameOf);
    return series.map((each) => ({ ...each, spent: groups.get(each.name) ?? [] }));
  }
  const bars = days.map(({ start, models }) => ({
    start,
    parts: split(models).flatMap(({ colour, spent }) => (spent.length > 0 ? { colour, tokens: tokensOf(spent) } : [])),
  }));
  const day = pointed === null ? undefined : days[pointed];
  const shown = day?.models ?? all;
  const hasCosts = sum(all, "costUsd") > 0;
  return (
    <>
      <p className="text-muted">
        <span className="mr-2 text-xl font-semibold tracking-tight text-ink">
          {formatCount(tokensOf(shown))} tokens
        </span>{" "}
        in {plural(sum(shown, "turns"), "turn")} {day ? "on" : "since"} {dayFormat.format((day ?? days[0]!).start)}
      </p>
      <Chart bars={bars} pointed={pointed} onPoint={setPointed} />
      <table className="w-full table-fixed text-right tabular-nums">
        <thead className="text-sm text-faint [&_th]:pb-1.5 [&_th]:font-medium">
          <tr>
            <th className="w-2/5 text-left">{byModel ? "Model" : "Agent"}</th>
            {[...Object.keys(columns), ...(hasCosts ? ["Known cost"] : [])].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {split(shown).map(({ name, colour, spent }) => (
            <tr key={name} className="h-8.5 border-t">
              <th scope="row" title={name} className="truncate text-left font-medium normal-nums">
                <span style={{ background: colour }} className="mr-2 inline-block size-2.5 rounded-[3px]" />
                {name}
              </th>
              {Object.values(columns).map((key) => (
                <td key={key}>{formatCount(sum(spent, key))}</td>
              ))}
              {hasCosts && <td>{sum(spent, "costUsd") > 0 ? `$${sum(spent, "costUsd").toFixed(2)}` : "–"}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function UsagePage(): ReactNode {
  const [period, setPeriod] = useState("30");
  const [split, setSplit] = useState("agent");
  const { data: days, error } = useQuery(
    orpc.usage.byDay.queryOptions({ input: { days: Number(period) }, placeholderData: keepPreviousData, gcTime: 0 }),
  );
  return (
    <Dialog title="Usage" size="lg" onClose={closeDialog}>
      <div className="flex min-w-0 flex-1 flex-col gap-5 overflow-y-auto px-5 py-4">
        <div className="flex justify-between">
          <Segmented label="Period" value={period} options={periods} onChange={setPeriod} />
          <Segmented label="Split" value={split} options={splits} onChange={setSplit} />
        </div>
        <ErrorNote error={error} />
        {!days && !error && <Loading label="Adding up" />}
        {days?.some(({ models }) => models.length > 0) ? (
          <Report key={days.length} days={days} byModel={split === "model"} />
        ) : (
          days && (
            <EmptyState icon={ChartColumn} title="No tokens in this period">
              Each turn's tokens show here once it has ended.
            </EmptyState>
          )
        )}
      </div>
    </Dialog>
  );
}
