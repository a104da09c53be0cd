import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { hashOf, writeAtomically } from "../base/files.ts";
import { readTranscript } from "../meter/transcript.ts";
import type { TrialSummary } from "./model.ts";
import { type PageData, TRANSCRIPT_CALLBACK } from "./page/data.ts";

// Within these the page is one file that still opens at once.
const MOST_TRIALS_INSIDE = 1000;
const MOST_CHARACTERS_INSIDE = 20_000_000;

interface Placed {
  /** JSON, by the trial's index. */
  inside: Map<number, string>;
  beside: PageData["beside"];
}

/**
 * Puts transcripts in the page while they fit, and the rest in scripts beside it: a page opened from a disk may load a
 * script, but not fetch. The folder starts with a dot because Harbor's viewer lists every other one as a job.
 */
export async function placeTranscripts(trials: TrialSummary[], from: string, file?: string): Promise<Placed> {
  const folder = file === undefined ? undefined : `.${basename(file)}.transcripts`;
  const stale = new Set(folder && existsSync(join(from, folder)) ? readdirSync(join(from, folder)) : []);
  const inside = new Map<number, string>();
  const files: Record<number, string> = {};
  let room = folder && trials.length > MOST_TRIALS_INSIDE ? 0 : MOST_CHARACTERS_INSIDE;
  for (const [index, trial] of trials.entries()) {
    if (room <= 0 && !folder) break;
    const name = `${hashOf(`${trial.dir}\0${trial.finished_at}\0${trial.outcome}`)}.js`;
    if (stale.delete(name)) {
      files[index] = name;
      continue;
    }
    const json = JSON.stringify(await readTranscript(resolve(from, trial.dir)));
    room -= json.length;
    if (room >= 0) inside.set(index, json);
    else if (folder) {
      writeAtomically(join(from, folder, name), `document.currentScript.${TRANSCRIPT_CALLBACK}(${json})`);
      files[index] = name;
    }
  }
  if (!folder) return { inside, beside: null };
  for (const name of stale) rmSync(join(from, folder, name), { force: true });
  return { inside, beside: { folder, files } };
}
