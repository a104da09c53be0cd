// A rehearsal starts a real harness on a cell, reads its first request to the model, and sends that nowhere.
import { basename } from "node:path";
import { sum } from "../base/collections.ts";
import { HARNESSES } from "../harnesses/harnesses.ts";
import { modelConnection } from "../harnesses/model-connection.ts";
import { planRun } from "../plan/plan.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { ContextPart } from "../record/context.ts";
import type { StoredTrial, TrialLabel } from "../record/record.ts";
import type { IdentifiedTrial } from "../store/reuse.ts";
import type { Rehearsal, Services } from "../trial/context.ts";
import { keyNotice } from "../trial/model-access.ts";
import type { HarnessFinding } from "./model.ts";
import type { CheckSubjects } from "./subjects.ts";
import type { Survey } from "./survey.ts";
import { runAll, type TrialRunner, type TriedSubject } from "./tried.ts";

const MADE_UP_KEY = "sk-made-up-for-a-check-0123456789";

/** The check's study once more, by the config's built-in harnesses, on those working cells that offer a model anything. */
export function planRehearsal(
  survey: Survey,
  subjects: CheckSubjects,
  connectors: TriedSubject[],
): { subjects: CheckSubjects; tried: TriedSubject[] } | undefined {
  const agents = rehearsedAgents(survey);
  const cells = connectors.filter(({ oracle, subject }) => {
    const { servers = [], skills = [] } = subject.job.appCells[0]?.cell ?? {};
    return oracle?.trial.error === null && servers.length + skills.length > 0;
  });
  if (agents.length === 0 || cells.length === 0) return undefined;
  const study = { ...subjects.study, config: { ...subjects.study.config, agents } };
  const plan = planRun(study);
  const tried = cells.flatMap((cell) => {
    const job = plan.jobs.find(({ name }) => name === cell.subject.job.name);
    cell.harnesses = [];
    return job ? { subject: { ...cell.subject, job }, harnesses: cell.harnesses } : [];
  });
  return { subjects: { ...subjects, study, plan }, tried };
}

function rehearsedAgents({ study, plan }: Survey): AgentSettings[] {
  return study.config.agents.flatMap((agent, index) => {
    const harness = HARNESSES.get(agent.name ?? "");
    const planned = plan?.jobs[0]?.harbor.agents[index];
    if (harness === undefined || !planned?.model_name) return [];
    const { missingKey } = modelConnection(planned, harness, study.project.env);
    return { ...agent, env: { ...agent.env, ...(missingKey && { [missingKey]: MADE_UP_KEY }) } };
  });
}

/** Adds to each subject what each harness makes of its cell. */
export async function rehearseAll(runner: TrialRunner, subjects: TriedSubject[]): Promise<void> {
  const { services } = runner;
  const rehearsals = new Map<string, Rehearsal>();
  services.rehearsals = rehearsals;
  const note = ({ job }: IdentifiedTrial, finding: HarnessFinding): void =>
    void subjects.find(({ subject }) => subject.job.name === job.name)?.harnesses?.push(finding);
  const safe = runner.trials.filter((trial) => isAnswerable(trial, services));
  for (const trial of runner.trials.filter((each) => !safe.includes(each))) {
    const reason = `${trial.label.agent} was not started, since the gateway cannot answer in place of its model's server.`;
    note(trial, findingOf(trial.label, "not checked", reason));
  }
  await runAll(runner, safe, (planned, { trial }) => {
    note(planned, judge(trial, rehearsals.get(basename(trial.dir))));
    return `${trial.arm}, as ${trial.agent} starts`;
  });
}

/** A harness whose requests could get past the gateway must not start, for they would be paid for. */
function isAnswerable(trial: IdentifiedTrial, services: Services): boolean {
  const { modelUrls = [], loginUrls = [] } = services.agents[trial.agentIndex] ?? {};
  const hasServer = modelUrls.length > 0 && loginUrls.length === 0;
  return services.gateway !== undefined && hasServer && keyNotice(services, [trial]) === undefined;
}

function judge(trial: StoredTrial, seen: Rehearsal | undefined): HarnessFinding {
  const { agent, error } = trial;
  if (seen === undefined) {
    const why = error && error.cause !== "interrupted" ? ` ${error.message}` : "";
    const status = error?.cause === "harness" || error?.cause === "tools missing" ? "failed" : "not checked";
    return findingOf(trial, status, `${agent} made no request for the task that could be read.${why}`);
  }
  if (seen.fault) return findingOf(trial, "failed", seen.fault.message);
  const tokens = (name: ContextPart): number =>
    sum(seen.shares.filter(({ part }) => part === name).map((share) => share.tokens));
  return { ...findingOf(trial, "ok", null), connector_tokens: tokens("connector"), skill_tokens: tokens("skills") };
}

function findingOf(
  { agent, model }: TrialLabel,
  status: HarnessFinding["status"],
  reason: string | null,
): HarnessFinding {
  return { agent, model, status, reason, connector_tokens: null, skill_tokens: null };
}
