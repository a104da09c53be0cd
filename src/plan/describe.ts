import { counted } from "../base/strings.ts";
import { describeSource } from "../project/remote.ts";
import type { Study } from "../project/study.ts";
import type { Job, Plan } from "./plan.ts";
import { agentsWithModels } from "./trials.ts";

export interface PlanJson extends Pick<Plan, "trials" | "skipped"> {
  jobs: (Pick<Job, "name" | "arm" | "connectors"> & { apps: string[]; tasks: string[]; harbor: object })[];
  unresolved: string[];
}

/** What `run --dry-run --json` prints. */
export function planAsJson(plan: Plan, study: Study): PlanJson {
  return {
    trials: plan.trials,
    jobs: plan.jobs.map(({ name, arm, connectors, tasks, harbor }) => ({
      name,
      arm,
      apps: Object.keys(connectors),
      connectors,
      tasks: tasks.map((task) => task.name),
      harbor,
    })),
    skipped: plan.skipped,
    unresolved: study.unresolved.map(describeSource),
  };
}

export function describePlan(plan: Plan, study: Study): string {
  const jobs = plan.jobs.flatMap((job) => {
    const cells = Object.entries(job.connectors).map(([app, connector]) => `${app} through ${connector}`);
    return [`  ${job.name}: ${cells.join(", ") || "no apps"}`, `    ${job.tasks.map((task) => task.name).join(", ")}`];
  });
  return [
    `${study.name}: ${describeSize(plan, study)}`,
    "",
    "Jobs:",
    ...jobs,
    ...plan.skipped.map(({ task, arm, reason }) => `Skipped ${task} in arm ${arm}: ${reason}.`),
    ...study.unresolved.map(
      (source) => `Unresolved: ${describeSource(source)}. A run downloads it, and adds its tasks.`,
    ),
    ...plan.variables.missing.map(({ message }) => `To run it: ${message}`),
  ].join("\n");
}

export function describeSize(plan: Plan, { config }: Study): string {
  const tasks = new Set(plan.jobs.flatMap((job) => job.tasks)).size;
  const agents = agentsWithModels(config.agents);
  const factors = [
    counted(tasks, "task"),
    `${counted(plan.arms.length, "arm")}${plan.arms.length > 0 ? ` (${plan.arms.join(", ")})` : ""}`,
    counted(config.n_attempts, "attempt"),
  ];
  return `${counted(plan.trials, "trial")}: ${factors.join(" × ")}, by ${agents.join(" and ")}`;
}
