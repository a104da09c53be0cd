import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import packageJson from "../../package.json" with { type: "json" };
import { InputError } from "../errors.ts";
import { hashFiles, hashOf } from "../files.ts";
import { agentNames } from "../plan/trials.ts";
import { shown } from "../project/text.ts";
import { createRedactor } from "../secrets/redactor.ts";
import { cachePath } from "../toolbox/cache.ts";
import { HARBOR_VERSION } from "../toolbox/harbor.ts";
import { commandOf, type EarlierRun, earlierRuns, makeRunFolder, type RunMode, runToContinue } from "./choose-run.ts";
import { claim } from "./claim.ts";
import { type Manifest, RUN_FORMAT, writeManifest } from "./manifest.ts";
import type { Prepared } from "./prepare.ts";

export interface OpenRun {
  dir: string;
  /** For this command. A run that goes on has it written only when its trials start. */
  manifest: Manifest;
  isNew: boolean;
  /** The study's other runs, newest first. */
  others: EarlierRun[];
  release(): void;
}

/** Finds the run to go on with, or makes one, and keeps other processes out of it. */
export async function openRun(prepared: Prepared, mode: RunMode): Promise<OpenRun> {
  const { study } = prepared;
  // Two commands that start together must see each other's run, or both would be paid for.
  const door = claim(
    cachePath("starting", hashOf(join(resolve(study.project.root, study.config.jobs_dir), study.name))),
  );
  if ("heldBy" in door) return sleep(50).then(() => openRun(prepared, mode));
  try {
    const runs = earlierRuns(study);
    const now = describeRun(prepared);
    const earlier = runToContinue(runs, now, mode);
    const dir = earlier?.dir ?? makeRunFolder(study, now.started_at);
    const held = claim(dir);
    if ("heldBy" in held) {
      const { pid, host } = held.heldBy;
      throw new InputError(
        `${shown(dir)} is being run by process ${pid} on ${host}. Wait for it, or start another run with --fresh.`,
      );
    }
    const manifest = { ...now, started_at: earlier?.manifest.started_at ?? now.started_at };
    if (earlier === undefined) writeManifest(dir, manifest);
    return {
      dir,
      manifest,
      isNew: earlier === undefined,
      others: runs.filter((run) => run !== earlier),
      release: held.release,
    };
  } finally {
    door.release();
  }
}

function describeRun({ study, plan, sandboxType, agents, layers, identities, redactions }: Prepared): Manifest {
  const { config } = study;
  const links = plan.jobs.flatMap((job) => job.links);
  return {
    format: RUN_FORMAT,
    name: study.name,
    started_at: new Date().toISOString(),
    finished_at: null,
    command: commandOf(study),
    config: JSON.parse(createRedactor(redactions).text(JSON.stringify(config))),
    sandbox: sandboxType,
    arms: plan.arms,
    baseline: plan.baseline,
    agents: agentNames(config.agents).map((name, index) =>
      [name, config.agents[index]?.model_name].filter(Boolean).join(" on "),
    ),
    skipped: plan.skipped,
    history_cost_usd: 0,
    versions: {
      tool: packageJson.version,
      harbor: HARBOR_VERSION,
      harnesses: Object.fromEntries(
        agents.flatMap(({ version }, index) => (version ? [[config.agents[index]?.name, version]] : [])),
      ),
      toolbox: Object.fromEntries(layers.map((layer) => [layer.name, hashFiles(layer.files)])),
    },
    hashes: {
      tasks: Object.fromEntries(
        plan.jobs.flatMap((job) => job.tasks).map((task) => [task.name, identities.task(task)]),
      ),
      cells: Object.fromEntries(
        links.map((link) => [`${link.app.name}/${link.cell?.connector ?? "none"}`, identities.link(link)]),
      ),
    },
  };
}
