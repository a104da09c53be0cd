import { distinct } from "../base/collections.ts";
import { outputExcerpt } from "../base/strings.ts";
import { NONE } from "../plan/arms.ts";
import { readEvents } from "../record/evidence.ts";
import type { StoredTrial } from "../record/record.ts";
import type { Candidate } from "./candidates.ts";
import type { Access, Drafting, LeftOut } from "./model.ts";
import { budgetLeft, ORACLE, runStep, solutionOutput, trialsSoFar, wasRefusedAsWrite } from "./trials.ts";

export interface Proved extends Candidate {
  /** The arms in which its calls gave its answer every time. */
  arms: string[];
}

const RUNS = 2;

/** Runs each candidate's calls twice in each arm, each time in a fresh sandbox, under the drafting agent's limits. */
export async function proveCalls(
  drafting: Drafting,
  { arms, readOnly }: Access,
  candidates: Candidate[],
): Promise<(Proved | LeftOut)[]> {
  const trials = await runStep(drafting, {
    name: "prove",
    tasks: candidates.map(({ task }) => task),
    connectors: arms,
    readOnly,
    settings: { ...ORACLE, n_attempts: RUNS, max_retries: 1 },
  });
  return candidates.map((candidate) => {
    const { key, task } = candidate;
    const trialsIn = (arm: string): StoredTrial[] =>
      trials.filter((each) => each.task === task.name && each.arm === arm);
    const proves = (trial: StoredTrial): boolean =>
      trial.outcome === "passed" && !triedToWrite(trial) && !hadFailedCommand(trial);
    const proved = arms.filter((arm) => trialsIn(arm).filter(proves).length === RUNS);
    const { connector } = drafting.cell;
    return proved.includes(connector) ? { ...candidate, arms: proved } : { key, ...whyUnproved(trialsIn(connector)) };
  });
}

/** Puts each question to the drafting model in the arm `none`, unless an earlier command has paid for that. */
export async function tryGuessing(drafting: Drafting, proved: Proved[]): Promise<(Proved | LeftOut)[]> {
  const isWhole = ({ outcome, limit }: StoredTrial): boolean => outcome !== "error" && limit !== "budget";
  const earlier = trialsSoFar(drafting, "guess").filter(isWhole);
  const fresh = await runStep(drafting, {
    name: "guess",
    tasks: proved.map(({ task }) => task).filter(({ name }) => !earlier.some(({ task }) => task === name)),
    connectors: [NONE],
    settings: { max_cost_usd: budgetLeft(drafting) },
  });
  return proved.map((candidate) => {
    const { key } = candidate;
    const trial = [...earlier, ...fresh].find(({ task }) => task === candidate.task.name);
    if (trial === undefined || !isWhole(trial)) return { key, ...unfinished("Its trial with no tools", trial) };
    return trial.outcome === "failed"
      ? candidate
      : { key, reason: "It can be guessed: the model passed with no tools." };
  });
}

function whyUnproved(trials: StoredTrial[]): Omit<LeftOut, "key"> {
  if (trials.some(triedToWrite)) return { reason: "It may write: the gateway refused one of its requests." };
  if (trials.some((trial) => trial.outcome === "passed" && hadFailedCommand(trial)))
    return { reason: "One of its commands fails, so its answer is not the app's." };
  const judged = trials.filter(({ outcome }) => outcome !== "error");
  const wrong = judged.find(({ outcome }) => outcome !== "passed");
  if (wrong === undefined) {
    const broken = trials.find(({ error }) => error);
    return unfinished("A trial of its calls", broken);
  }
  const varies = distinct(judged.map(solutionOutput)).length > 1;
  const fault = varies ? "It is unstable: its calls gave two answers." : "Its calls do not give its answer.";
  return { reason: `${fault}${outputExcerpt(solutionOutput(wrong))}` };
}

function unfinished(what: string, trial: StoredTrial | undefined): Omit<LeftOut, "key"> {
  const how = trial?.error ? `ended in an error: ${trial.error.message}` : trial ? "was cut short." : "did not run.";
  return { reason: `${what} ${how}`, undecided: true };
}

/** The pipe to jq hides the exit code, and a filter can count the lines of an error as well as those of a list. */
function hadFailedCommand({ dir }: StoredTrial): boolean {
  const { calls = [] } = readEvents(dir);
  return calls.some((call) => call.type === "cli" && call.code !== 0);
}

/** A command may go on after a refusal. It would then pass here, and write in a real run. */
function triedToWrite({ dir }: StoredTrial): boolean {
  const { requests = [] } = readEvents(dir);
  return requests.some((request) => request.phase === "agent" && wasRefusedAsWrite(request));
}
