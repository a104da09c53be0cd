import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "../base/files.ts";
import { subfolders } from "../base/folder.ts";
import type { Bridge } from "../harbor/bridge.ts";
import type { Job } from "../plan/plan.ts";

/** An empty file in each job whose trials have changed, or are about to, since Harbor last summed it up. */
const STALE = ".stale";

/** Harbor's id for a job. It comes from the folder's name, so that a resumed job keeps it. */
export function jobId(jobDir: string): string {
  return createHash("sha256")
    .update(join(basename(dirname(jobDir)), basename(jobDir)))
    .digest("hex")
    .slice(0, 32);
}

export function writeJobConfig(runDir: string, job: Job, redact: (text: string) => string): void {
  writeAtomically(
    join(runDir, job.name, "config.json"),
    redact(JSON.stringify({ ...job.harbor, jobs_dir: runDir }, null, 2)),
  );
}

export function setStale(runDir: string, jobs: string[]): void {
  for (const job of new Set(jobs)) writeAtomically(join(runDir, job, STALE), "");
}

export function staleJobs(runDir: string): string[] {
  return subfolders(runDir).filter((job) => existsSync(join(runDir, job, STALE)));
}

/** Has Harbor write the result.json of each job that changed, which its viewer shows. */
export async function writeJobResults(bridge: Bridge, runDir: string, jobs: Job[]): Promise<void> {
  for (const name of staleJobs(runDir)) {
    const folder = join(runDir, name);
    const harbor = jobs.find((job) => job.name === name)?.harbor;
    const planned = harbor ? harbor.tasks.length * harbor.agents.length * harbor.n_attempts : 0;
    await bridge.call("aggregateJob", { folder, job_id: jobId(folder), planned });
    rmSync(join(folder, STALE));
  }
}
