import { readdirSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { runTrials } from "../cli.ts";
import { type Figure, figure, seconds } from "../figure.ts";
import { emptyStudy, folder } from "../projects.ts";

/** Demo trials through the CLI connector, eight at a time. */
export async function* throughput(): AsyncIterable<Figure> {
  const project = folder({}, ["apps/demo", "tasks/demo-lookup"]);
  const args = ["-t", "tasks", "--connector", "cli", "-e", "local", "-n", "8"];
  await runTrials(project, args);
  for (const trials of [50, 200]) {
    const idleBefore = idleSeconds();
    const time = await seconds(() => runTrials(project, [...args, "-k", String(trials)]));
    yield figure(`${trials} trials at -n 8, for each`, "s", [time / trials]);
    yield figure(`${trials} trials at -n 8: cores busy`, "%", [100 - (100 * (idleSeconds() - idleBefore)) / time]);
  }
}

/** Every one of 2,000 trials must pass. Memory and open files are the CLI's and the bridge's together. */
export async function* soak(): AsyncIterable<Figure> {
  const project = emptyStudy({ apps: 2, tasks: 10 });
  const samples: { megabytes: number; files: number }[] = [];
  const onTrial = (pid: number): void => {
    const pids = [String(pid), ...proc(`${pid}/task/${pid}/children`).split(" ").filter(isBridge)];
    const sum = (of: (pid: string) => number): number => pids.reduce((total, each) => total + of(each), 0);
    samples.push({
      megabytes: sum((each) => Number(proc(`${each}/status`).match(/VmRSS:\s+(\d+)/)?.[1] ?? 0) / 1024),
      files: sum((each) => readdirSync(`/proc/${each}/fd`).length),
    });
  };
  const time = await seconds(() => runTrials(project, ["study.yaml", "-n", "16", "-k", "50"], { onTrial }));
  yield figure(`A soak of ${samples.length} trials at -n 16, with no error`, "s", [time]);
  for (const from of [200, 1000, 1800]) {
    const window = samples.slice(from, from + 150);
    yield figure(
      `Memory after ${from} trials`,
      "MB",
      window.map(({ megabytes }) => megabytes),
    );
    yield figure(
      `Open files after ${from} trials`,
      "",
      window.map(({ files }) => files),
    );
  }
}

function idleSeconds(): number {
  return cpus().reduce((sum, { times }) => sum + times.idle / 1000, 0) / cpus().length;
}

function isBridge(pid: string): boolean {
  return proc(`${pid}/cmdline`).includes("connector_evals_bridge");
}

/** Empty for a process that has just ended. */
function proc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}
