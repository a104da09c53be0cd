import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import fg from "fast-glob";
import { InputError } from "../base/errors.ts";
import { isFolder } from "../base/folder.ts";
import { findRoot } from "../project/root.ts";
import { MANIFEST_FILE, readManifest } from "../record/manifest.ts";
import { GENERATOR, HTML_FILE, writeHtml } from "./html.ts";
import { readRuns } from "./read.ts";
import { summarize } from "./summary.ts";

/** The path of a folder's HTML report, which is written first unless it is known to show every trial. */
export async function currentPage(dir: string): Promise<string> {
  const file = resolve(dir, HTML_FILE);
  if (existsSync(file)) {
    if (!readFileSync(file).includes(GENERATOR)) {
      const fix = "Move it, or choose another file with: connector-evals report DIR --output FILE.html";
      throw new InputError([{ file, message: `was not written by connector-evals, so it is left as it is. ${fix}` }]);
    }
    const finished = readManifest(dir)?.finished_at;
    if (finished && statSync(file).mtimeMs >= Date.parse(finished)) return file;
  }
  await writeHtml(summarize(await readRuns([dir])), file);
  return file;
}

/** The run that was last worked on, or where there is none, the last of the jobs that another tool ran. */
export function latestRun(from: string): string {
  const jobs = join(findRoot(from) ?? from, "jobs");
  const newest = (pattern: string): string | undefined =>
    fg.sync(pattern, { cwd: jobs, stats: true }).sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0))[0]
      ?.path;
  const file = isFolder(jobs) && (newest(`*/${MANIFEST_FILE}`) ?? newest("*/config.json"));
  if (file) return join(jobs, file, "..");
  throw new InputError(`There is no run under ${jobs}. Start one with "connector-evals run", or name a run's folder.`);
}
