import { join, relative } from "node:path";
import type { Problem } from "../base/errors.ts";
import { appCellsOf, missingOf, missingOfApp } from "../plan/missing.ts";
import { planRun } from "../plan/plan.ts";
import { agentNames } from "../plan/trials.ts";
import { missingKeys } from "../prepare/agents.ts";
import { configFiles } from "../project/root.ts";
import { readStudy, type Study } from "../project/study.ts";
import { hasTasks } from "../project/tasks.ts";
import { attempt } from "../project/validate.ts";

/** `missing` names the variables that are needed and not set. */
export interface Inventory {
  apps: { name: string; connectors: string[]; missing: string[] }[];
  tasks: { name: string; apps: string[]; connectors: string[] | null; missing: string[] }[];
  configs: { file: string; arms: string[]; agents: string[]; trials: number; missing: string[] }[];
}

/** What can be read is listed, whatever is wrong with the rest. */
export function takeInventory(root: string, envFile?: string): { inventory: Inventory; problems: Problem[] } {
  const everything = readStudy(undefined, { task: [join(root, "tasks")].filter(hasTasks), envFile });
  const { apps, env } = everything.project;
  const problems = [...everything.problems];
  const inventory = {
    apps: [...apps.values()].map((app) => ({
      name: app.name,
      connectors: [...app.cells.keys()],
      missing: missingOfApp(app, env),
    })),
    tasks: everything.tasks.map((task) => {
      const appCells = (task.apps ?? []).flatMap((name) => apps.get(name) ?? []).flatMap(appCellsOf);
      const { name, connectors = null } = task;
      return { name, apps: task.apps ?? [], connectors, missing: missingOf(appCells, task, env) };
    }),
    configs: configFiles(root).flatMap(
      (file) => attempt(problems, () => summaryOf(readStudy(file, { envFile }, everything), problems)) ?? [],
    ),
  };
  return { inventory, problems: problems.filter((problem) => !problem.noTasks) };
}

function summaryOf(study: Study, problems: Problem[]): Inventory["configs"][number] {
  const plan = planRun(study);
  problems.push(...plan.problems);
  return {
    file: relative(study.project.root, study.configFile ?? ""),
    arms: plan.arms,
    agents: agentNames(study.config.agents),
    trials: plan.trials,
    missing: [...new Set([...plan.variables.missing.map(({ name }) => name), ...missingKeys(study, plan)])],
  };
}
