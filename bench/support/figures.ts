export interface Figure {
  what: string;
  unit: string;
  value: number;
  baseline?: { what: string; value: number };
  /** The most that `value` may be, or the most that its ratio to the baseline may be. */
  target?: { value: number } | { ratio: number };
}

/** Milliseconds on a clock that the page and the main process share with us. */
export const now = () => performance.timeOrigin + performance.now();

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of each figure over the runs. One more run goes first, to warm caches, and is not counted. */
export async function medians<Name extends string>(
  runs: number,
  run: (index: number) => Promise<Record<Name, number>>,
) {
  const results = [];
  for (let index = 0; index <= runs; index++) results.push(await run(index));
  const entries = Object.keys(results[0]).map((name) => [name, median(results.slice(1).map((result) => result[name]))]);
  return Object.fromEntries(entries) as Record<Name, number>;
}
