/** One row of the benchmark's table. */
export interface Figure {
  name: string;
  unit: string;
  median: number;
  min: number;
  max: number;
  samples: number;
}

export function figure(name: string, unit: string, values: number[]): Figure {
  const sorted = values.toSorted((a, b) => a - b);
  const [min, max] = [sorted[0], sorted.at(-1)];
  if (min === undefined || max === undefined) throw new Error(`Nothing was measured for "${name}".`);
  return { name, unit, median: median(sorted), min, max, samples: sorted.length };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function describe({ name, unit, median, min, max, samples }: Figure): string {
  const round = (value: number): string => String(Number(value.toPrecision(3)));
  const spread = samples > 1 ? `${round(min)} to ${round(max)}, n = ${samples}` : "";
  return `${name.padEnd(62)}${round(median).padStart(7)} ${unit.padEnd(6)}${spread}`.trimEnd();
}

export async function seconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** The results of `times` calls, one after another. */
export async function repeat<Result>(times: number, work: () => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < times) results.push(await work());
  return results;
}
