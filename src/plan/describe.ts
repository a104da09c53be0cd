import type { Problem } from "../base/errors.ts";
import { counted } from "../base/strings.ts";
import { describeSource } from "../project/remote.ts";
import type { Study } from "../project/study.ts";
import type { Plan } from "./plan.ts";
import { agentsWithModels } from "./trials.ts";

/** `obstacles` stop a run, but not its preview. */
export function describePlan(plan: Plan, study: Study, work: string[], obstacles: Problem[]): string {
  const jobs = plan.jobs.flatMap((job) => {
    const cells = Object.entries(job.connectors).map(([app, connector]) => `${app} through ${connector}`);
    return [`  ${job.name}: ${cells.join(", ") || "no apps"}`, `    ${job.tasks.map((task) => task.name).join(", ")}`];
  });
  return [
    `${study.name}: ${describeSize(plan, study)}`,
    ...work,
    "",
    "Jobs:",
    ...jobs,
    ...plan.skipped.map(({ task, arm, reason }) => `Skipped ${task} in arm ${arm}: ${reason}.`),
    ...study.unresolved.map(
      (source) => `Unresolved: ${describeSource(source)}. A run downloads it, and adds its tasks.`,
    ),
    ...new Set(obstacles.map(({ message }) => `To run it: ${message}`)),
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
