import type { AgentSettings } from "../project/config-schema.ts";
import { isReferenceAgent } from "../project/flags.ts";
import type { Task } from "../project/model.ts";
import type { TrialLabel } from "../record/record.ts";
import type { Job, Plan } from "./plan.ts";

export interface PlannedTrial {
  job: Job;
  task: Task;
  /** An index into the job's agents. */
  agentIndex: number;
  /** From 1. */
  attempt: number;
  label: TrialLabel;
  /** Shared by the trials that differ only in their arm. A budget starts all of a round or none. */
  round: string;
}

/** Every trial, in running order. Arms alternate, and so does the one that goes first, so that an outage falls on all alike. */
export function listTrials(plan: Plan): PlannedTrial[] {
  const jobsByTask = new Map<Task, Job[]>();
  for (const job of plan.jobs)
    for (const task of job.tasks) jobsByTask.set(task, [...(jobsByTask.get(task) ?? []), job]);
  const { agents = [], n_attempts: attempts = 0 } = plan.jobs[0]?.harbor ?? {};
  const names = agentNames(agents);
  const trials: PlannedTrial[] = [];
  for (let attempt = 1; attempt <= attempts; attempt++) {
    [...jobsByTask].forEach(([task, jobs], taskIndex) => {
      const first = (attempt - 1 + taskIndex) % jobs.length;
      agents.forEach(({ model_name: model = null }, agentIndex) => {
        for (const job of [...jobs.slice(first), ...jobs.slice(0, first)]) {
          const label = {
            task: task.name,
            arm: job.arm,
            agent: names[agentIndex] ?? "",
            model,
            connectors: job.connectors,
          };
          trials.push({ job, task, agentIndex, attempt, label, round: `${attempt}/${taskIndex}/${agentIndex}` });
        }
      });
    });
  }
  return trials;
}

/** Entries that share an agent and a model differ in their settings, so a report must keep them apart. */
export function agentNames(agents: AgentSettings[]): string[] {
  const seen = new Map<string, number>();
  return agents.map((agent) => {
    const name = agent.name ?? agent.import_path ?? "oracle";
    const count = (seen.get(`${name}\0${agent.model_name}`) ?? 0) + 1;
    seen.set(`${name}\0${agent.model_name}`, count);
    return count === 1 ? name : `${name}#${count}`;
  });
}

export function agentsWithModels(agents: AgentSettings[]): string[] {
  return agentNames(agents).map((name, index) => [name, agents[index]?.model_name].filter(Boolean).join(" on "));
}

export function isFree(label: TrialLabel): boolean {
  return isReferenceAgent({ name: label.agent.replace(/#\d+$/, "") });
}
