import packageJson from "../../package.json" with { type: "json" };
import { lastOfEach } from "../base/collections.ts";
import { hashFiles } from "../base/files.ts";
import { agentsWithModels } from "../plan/trials.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { type Manifest, RUN_FORMAT, type Skipped } from "../record/manifest.ts";
import { createRedactor } from "../secrets/redactor.ts";
import { commandOf, storedCommands } from "../store/command.ts";
import { HARBOR_VERSION } from "../toolbox/harbor.ts";

/** The manifest of a run that this command starts now. */
export function describeRun({ study, plan, sandboxType, agents, layers, identities, redactions }: Prepared): Manifest {
  const { config } = study;
  const appCells = plan.jobs.flatMap((job) => job.appCells);
  return {
    format: RUN_FORMAT,
    name: study.name,
    started_at: new Date().toISOString(),
    finished_at: null,
    commands: storedCommands([commandOf(study)]),
    config: JSON.parse(createRedactor(redactions).text(JSON.stringify(config))),
    sandbox: sandboxType,
    arms: plan.arms,
    baseline: plan.baseline,
    agents: agentsWithModels(config.agents),
    skipped: plan.skipped,
    history_cost_usd: 0,
    versions: {
      tool: packageJson.version,
      harbor: HARBOR_VERSION,
      harnesses: Object.fromEntries(
        agents.flatMap(({ version }, index) => (version ? [[config.agents[index]?.name, version]] : [])),
      ),
      clients: config.client_versions,
      toolbox: Object.fromEntries(layers.map((layer) => [layer.name, hashFiles(layer.files)])),
    },
    hashes: {
      tasks: Object.fromEntries(
        plan.jobs.flatMap((job) => job.tasks).map((task) => [task.name, identities.task(task)]),
      ),
      cells: Object.fromEntries(
        appCells.map((appCell) => [
          `${appCell.app.name}/${appCell.cell?.connector ?? "none"}`,
          identities.appCell(appCell),
        ]),
      ),
    },
  };
}

/** An extended run still holds what the earlier commands put in it. */
export function mergeManifests(before: Manifest, now: Manifest, baseline: string | undefined): Manifest {
  const { versions, hashes } = now;
  const planned = ({ task, arm }: Skipped): boolean => task in hashes.tasks && now.arms.includes(arm);
  return {
    ...now,
    arms: [...new Set([...before.arms, ...now.arms])],
    baseline: now.baseline === baseline ? baseline : before.baseline,
    agents: [...new Set([...before.agents, ...now.agents])],
    skipped: lastOfEach(
      [...before.skipped.filter((skip) => !planned(skip)), ...now.skipped],
      ({ task, arm }) => `${task}\0${arm}`,
    ),
    versions: {
      ...versions,
      harnesses: { ...before.versions.harnesses, ...versions.harnesses },
      toolbox: { ...before.versions.toolbox, ...versions.toolbox },
    },
    hashes: { tasks: { ...before.hashes.tasks, ...hashes.tasks }, cells: { ...before.hashes.cells, ...hashes.cells } },
  };
}
