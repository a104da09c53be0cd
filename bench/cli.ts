import { execa } from "execa";
import { packagePath } from "../src/base/package.ts";
import type { StoredTrial } from "../src/record/record.ts";
import { type Figure, figure, repeat, seconds } from "./figure.ts";

export const CLI: string = packagePath("dist/cli.js");

const PRINT_PEAK = `process.on("exit", () => process.getBuiltinModule("fs").writeSync(3, String(process.resourceUsage().maxRSS)))`;

/** The time and the peak memory of a command. */
export async function measureCommand(name: string, cwd: string, args: string[], times = 3): Promise<Figure[]> {
  const peaks: number[] = [];
  const once = async (): Promise<void> => {
    const hook = `--import=data:text/javascript,${encodeURIComponent(PRINT_PEAK)}`;
    const { stdio } = await execa(process.execPath, [hook, CLI, ...args], {
      cwd,
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    peaks.push(Number(stdio[3]) / 1024);
  };
  return [figure(name, "s", await repeat(times, () => seconds(once))), figure(`${name}: peak memory`, "MB", peaks)];
}

export interface TimedTrial extends StoredTrial {
  /** From the moment that it was started until its scrubbed and metered record was in place. */
  wall: number;
}

interface RunOptions {
  /** Any other outcome makes the figure meaningless, and ends the benchmark. */
  expect?: StoredTrial["outcome"];
  onTrial?(pid: number): void;
}

/** Runs a new study through the real command. */
export async function runTrials(cwd: string, args: string[], options: RunOptions = {}): Promise<TimedTrial[]> {
  const { expect = "passed", onTrial } = options;
  const run = execa(process.execPath, [CLI, "run", ...args, "--fresh", "--json", "-y"], { cwd, reject: false });
  const started = new Map<string, number>();
  const trials: TimedTrial[] = [];
  for await (const line of run) {
    const { event, key, at, ...trial } = JSON.parse(line);
    if (event === "phase" && !started.has(key)) started.set(key, Date.parse(at));
    if (event !== "trial") continue;
    trials.push({ ...trial, wall: (Date.parse(at) - (started.get(key) ?? Number.NaN)) / 1000 });
    onTrial?.(run.pid ?? 0);
  }
  const wrong = trials.find(({ outcome }) => outcome !== expect);
  if (wrong) throw new Error(`${wrong.task} through ${wrong.arm}: ${wrong.outcome}. ${wrong.error?.message ?? ""}`);
  if (trials.length === 0) throw new Error((await run).stderr);
  return trials;
}

/** The trials after the first, which also pays for what a run loads once. */
export async function warmTrials(cwd: string, args: string[], count: number): Promise<number[]> {
  const trials = await runTrials(cwd, [...args, "-n", "1", "-k", String(count + 1)]);
  return trials.slice(1).map(({ wall }) => wall);
}
