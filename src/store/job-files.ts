import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../base/files.ts";
import { subfolders } from "../base/folder.ts";
import { readJsonIfIntact } from "../base/read.ts";
import type { Bridge } from "../harbor/bridge.ts";
import { CONFIG_FILE } from "../harbor/folders.ts";
import { RESULT_FILE } from "../harbor/result.ts";
import type { Job } from "../plan/plan.ts";
import type { AgentSettings } from "../project/config-schema.ts";

interface WithAgent {
  agent?: { env?: Record<string, unknown> };
}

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
    join(runDir, job.name, CONFIG_FILE),
    redact(JSON.stringify({ ...job.stored, jobs_dir: runDir }, null, 2)),
  );
}

/** Harbor has written its agent's settings with their values. This puts the job's `${NAME}` back in their place. */
export function restoreReferences(trialDir: string, stored: AgentSettings | undefined): void {
  const references = (settings: object = {}): [string, string][] =>
    Object.entries(settings).filter(([, text]) => typeof text === "string" && text.includes("${"));
  const restore = (into: Record<string, unknown> = {}, from?: object): boolean => {
    const changed = references(from).filter(([key, text]) => key in into && into[key] !== text);
    Object.assign(into, Object.fromEntries(changed));
    return changed.length > 0;
  };
  for (const path of [CONFIG_FILE, "lock.json", RESULT_FILE].map((name) => join(trialDir, name))) {
    // Read as it is, since a schema would reorder its keys.
    const file = readJsonIfIntact(path, z.custom<WithAgent & { config?: WithAgent }>());
    const agent = (file?.config ?? file)?.agent;
    if ([restore(agent, stored), restore(agent?.env, stored?.env)].includes(true))
      writeAtomically(path, JSON.stringify(file, null, 4));
  }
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
