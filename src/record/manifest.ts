import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import { writeAtomically } from "../base/files.ts";

/** Raise it, and migrate in `readManifest`, whenever a stored run would otherwise be misread. */
export const RUN_FORMAT = 1;
export const MANIFEST_FILE = "run.json";

export interface Skipped {
  task: string;
  arm: string;
  reason: string;
}

/** What produced a run, as of the last command that worked on it. It never holds a secret. */
export interface Manifest {
  format: number;
  name: string;
  started_at: string;
  /** Null until every one of `commands` has finished. */
  finished_at: string | null;
  /**
   * The commands whose trials the run holds, each by a hash of its config's path and the flags that choose trials, and
   * by its attempts. One has finished when all its trials have an outcome that is not an error.
   */
  commands: Record<string, "finished" | "unfinished">;
  config: unknown;
  sandbox: string;
  arms: string[];
  baseline: string;
  agents: string[];
  skipped: Skipped[];
  /** What the trials under `.history/` cost. */
  history_cost_usd: number;
  versions: {
    tool: string;
    harbor: string;
    harnesses: Record<string, string>;
    /** mcpc and mcp-remote. A stored run may lack it. */
    clients?: Record<string, string>;
    toolbox: Record<string, string>;
  };
  hashes: { tasks: Record<string, string>; cells: Record<string, string> };
}

export function readManifest(dir: string): Manifest | undefined {
  const file = join(dir, MANIFEST_FILE);
  if (!existsSync(file)) return undefined;
  let manifest: Manifest;
  try {
    manifest = JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw new InputError([
      { file, message: `is damaged (${messageOf(error)}). Without it, the trials can be reported but not resumed.` },
    ]);
  }
  // Another tool's folder may have a file of this name.
  if (typeof manifest?.format !== "number") return undefined;
  if (manifest.format > RUN_FORMAT) {
    const message = `this run has format ${manifest.format}, and this version reads up to ${RUN_FORMAT}. Upgrade connector-evals.`;
    throw new InputError([{ file, message }]);
  }
  return manifest;
}

export function writeManifest(dir: string, manifest: Manifest): void {
  writeAtomically(join(dir, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
}
