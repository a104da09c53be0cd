import type { RequestEvent } from "../record/evidence.ts";
import type { AppUse, TrialError, TrialRecord } from "../record/record.ts";
import { appFaults, signsOfOutage } from "./app-faults.ts";
import type { MeterApp, MeterContext } from "./context.ts";
import { errorOf, judgeStep, type StepEvidence, type StepOutcome, scoreOf } from "./step-outcome.ts";

/** All that decides a trial's outcome, as plain data. */
export interface TrialEvidence {
  context: Pick<MeterContext, "apps" | "fault" | "allowEscapes">;
  /** The steps that ran. A task without steps is its own only step. */
  steps: StepEvidence[];
  /** Only for a task with steps: how many it has, and what went wrong outside them. */
  multiStep?: { planned: number } & Pick<StepEvidence, "exception_info">;
  rewards: TrialRecord["rewards"];
  requests: RequestEvent[];
  use: Pick<TrialRecord, "apps" | "escapes">;
}

export type Judgement = Pick<TrialRecord, "outcome" | "reward" | "rewards" | "error" | "limit" | "warnings">;

/** The one place that decides between an error, a failure, an escape and a pass. It reads no file. */
export function decideOutcome(evidence: TrialEvidence): Judgement {
  const { context, multiStep, rewards, use } = evidence;
  const steps = evidence.steps.map(judgeStep);
  const { reward, warnings } = rewardOf(evidence, steps);
  // No request can spoil a full reward.
  const requests = reward >= 1 ? [] : evidence.requests;
  const stepError = (multiStep && errorOf(multiStep)) ?? steps.find((step) => step.error)?.error;
  const error = bestError({ ...evidence, requests }, stepError) ?? null;
  // An agent can bring a 401 or a 429 on itself, and calling its failure an error would inflate the arm.
  const suspected = error ? [] : appFaults(requests, "agent", context.apps);
  const escaped = !context.allowEscapes && use.escapes.some(({ succeeded }) => succeeded);
  return {
    outcome: error ? "error" : reward < 1 ? "failed" : escaped ? "escaped" : "passed",
    reward: error ? null : reward,
    rewards,
    error,
    limit: steps.find((step) => step.limit)?.limit ?? null,
    warnings: [
      ...steps.flatMap((step) => step.warnings),
      ...(stepError && scoreOf(rewards) === null ? [] : warnings),
      ...suspected.map(({ message }) => `While the agent worked: ${message}`),
    ],
  };
}

/** Harbor averages only the steps that have a reward, so stopping early could otherwise score in full. */
function rewardOf({ rewards, multiStep }: TrialEvidence, steps: StepOutcome[]): { reward: number; warnings: string[] } {
  const reward = scoreOf(rewards) ?? 0;
  const graded = steps.filter((step) => step.score !== null).length;
  const planned = multiStep ? Math.max(multiStep.planned, steps.length) : graded;
  if (graded >= planned) return { reward, warnings: [] };
  const warnings = [`Only ${graded} of ${planned} steps got a reward; the others count as 0.`];
  return { reward: (Math.min(reward, 1) * graded) / planned, warnings };
}

/** Of the errors that a trial shows, the one that explains it best. */
function bestError({ context, steps, requests, use }: TrialEvidence, stepError?: TrialError): TrialError | undefined {
  const { fault, apps } = context;
  const [refused] = appFaults(requests, "verifier", apps);
  const inVerifier = refused && { ...refused, message: `In the verifier: ${refused.message}` };
  const outages = apps.flatMap(({ name }) => signsOfOutage(requests, name));
  return [
    // A harness that crashes as it starts lists no tools either, and its own error says more.
    fault?.cause === "tools missing" && stepError?.cause === "harness" ? stepError : fault,
    // The gateway can say why a verifier failed, where the verifier can only say that it did.
    stepError?.cause === "verifier" ? (inVerifier ?? stepError) : stepError,
    missingTools(steps, apps, use.apps),
    inVerifier,
    appFaults(outages, "agent", apps)[0],
  ].find(Boolean);
}

/** A harness goes on without a server that is slow or broken. One that came up later and was used is no fault. */
function missingTools(steps: StepEvidence[], apps: MeterApp[], uses: AppUse[]): TrialError | undefined {
  const missing = steps.flatMap((step) => step.log.missingServers);
  for (const app of apps) {
    const server = app.servers.find((name) => missing.includes(name));
    if (server === undefined || uses.some((use) => use.app === app.name && use.tools.length > 0)) continue;
    const message = `The agent began without the tools of MCP server "${server}", which had not connected.`;
    return { cause: "tools missing", message, retryable: true, app: app.name };
  }
  return undefined;
}
