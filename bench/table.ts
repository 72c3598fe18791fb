export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const figure = (value: number) =>
  value.toLocaleString("en-US", { maximumFractionDigits: Math.abs(value) < 10 && !Number.isInteger(value) ? 1 : 0 });

/** The median, with the least and the most. */
export const spread = (values: number[]) =>
  `${figure(median(values))} (${figure(Math.min(...values))} to ${figure(Math.max(...values))})`;

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeated(times: number, work: (index: number) => unknown) {
  const values: number[] = [];
  for (let index = 0; index < times; index++) values.push(await timed(() => work(index)));
  return values;
}

/** A different order for each round, so that drift in the machine's speed falls on all alike. */
export const inOrderOf = <T>(round: number, items: T[]) =>
  (round % 2 ? items.toReversed() : items).map((_, index, all) => all[(index + (round >> 1)) % all.length]);

export function printTable(title: string, head: string[], rows: (string | number)[][]) {
  const cells = [head, head.map(() => "---"), ...rows].map((row) =>
    row.map((cell) => (typeof cell === "number" ? figure(cell) : cell)),
  );
  console.log(`\n### ${title}\n\n${cells.map((row) => `| ${row.join(" | ")} |`).join("\n")}`);
}
