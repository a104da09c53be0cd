import { hashOf } from "../base/files.ts";
import { isFree } from "../plan/trials.ts";
import { AGENTS_OWN, changedInputs, describeChanges, type Hashes } from "../record/inputs.ts";
import { isGradingError, type StoredTrial, type TrialLabel } from "../record/record.ts";
import { type IdentifiedTrial, keyOf, labelKey, planReuse, type Reuse } from "./reuse.ts";

/** A stored trial whose agent's work holds, and whose verdict does not. */
export interface Regrade {
  planned: IdentifiedTrial;
  stored: StoredTrial;
  /** Why its verdict does not hold. */
  reason: string;
}

/** A trial that needs a new verdict and cannot get one. It stays as it is. */
export interface Ungradable {
  stored: StoredTrial;
  mark: NonNullable<StoredTrial["stale_grade"]>;
}

/** All that a command does to a run. */
export interface Work extends Reuse {
  regrades: Regrade[];
  ungradable: Ungradable[];
}

export interface WorkOptions {
  /** Trials of tasks, arms and agents that the plan lacks stay in the run. */
  keepUnplanned: boolean;
  /** The user has chosen to pay again for trials that cannot be regraded. */
  rerun: boolean;
}

const EARLIER_RELEASE =
  "an earlier release stored it, with other wrappers and rules, and kept too little to grade it again";
const NOT_APART = "its verifier now needs the agent's own sandbox, or an image of its own";
const UNPLANNED = "the checks changed, and this command leaves out its arm or agent";

export function planWork(
  planned: IdentifiedTrial[],
  stored: { current: StoredTrial[]; superseded: StoredTrial[] },
  options: WorkOptions,
): Work {
  const byLabel = new Map(planned.map((trial) => [labelKey(trial.label), trial]));
  const byTask = new Map(planned.map((trial) => [trial.label.task, trial]));
  const current = stored.current.map((trial) => migrated(trial, byLabel.get(labelKey(trial))));
  const reuse = planReuse(planned, current, stored.superseded, options.keepUnplanned);
  const work: Work = { ...reuse, reused: [], extra: [], pending: [], regrades: [], ungradable: [] };
  const taken = new Set<string>();
  const lastErrors = [...reuse.errored.values()].flatMap((errors) => errors.slice(-1));

  /** Returns whether the trial needs a new verdict. */
  const take = (trial: StoredTrial): boolean => {
    const same = byLabel.get(labelKey(trial));
    if (same === undefined) {
      const outdated = trial.outcome !== "error" && checksDiffer(trial, byTask.get(trial.task));
      if (outdated) work.ungradable.push({ stored: trial, mark: { checks: "", reason: UNPLANNED } });
      return outdated;
    }
    const regrade = regradeOf(same, trial);
    if (regrade === undefined) return false;
    taken.add(keyOf(trial));
    const known = trial.stale_grade?.checks === checksOf(same) ? trial.stale_grade.reason : undefined;
    const obstacle = obstacleTo(regrade) ?? known;
    if (obstacle === undefined) work.regrades.push(regrade);
    else giveUp(work, regrade, obstacle, options.rerun || isFree(same.label));
    return true;
  };
  work.reused = reuse.reused.filter((trial) => !take(trial));
  work.extra = reuse.extra.filter((trial) => !take(trial));
  for (const trial of lastErrors) take(trial);
  work.pending = [...reuse.pending.filter((trial) => !taken.has(keyOf(trial))), ...work.pending];
  return work;
}

/** For `regrade`, whose plan has every task and arm once, with no agent. The trials that it lacks are `extra`. */
export function planRegrading(planned: IdentifiedTrial[], current: StoredTrial[]): Work {
  const placeOf = ({ task, arm }: TrialLabel): string => `${task}\0${arm}`;
  const byPlace = new Map(planned.map((trial) => [placeOf(trial.label), trial]));
  const work: Work = { ...planReuse([], [], [], false), regrades: [], ungradable: [] };
  for (const stored of current) {
    const like = byPlace.get(placeOf(stored));
    // Its identity then stood for the checks too, so they may have changed.
    const unknown = stored.inputs === undefined && { inputs: { agent: {}, grading: {} } };
    const regrade = like && regradeOf(like, { ...stored, ...unknown });
    if (regrade === undefined) {
      (like ? work.reused : work.extra).push(stored);
      continue;
    }
    regrade.stored = stored;
    const changed = changedInputs(ofAnyAgent(stored.inputs?.agent ?? {}), ofAnyAgent(regrade.planned.inputs.agent));
    const obstacle = obstacleTo(regrade) ?? (changed.length > 0 ? `${describeChanges(changed)} too` : undefined);
    if (obstacle === undefined) work.regrades.push(regrade);
    else giveUp(work, regrade, obstacle, false);
  }
  return work;
}

/** Undefined if the trial's verdict holds, or if its agent has to run again anyway. */
function regradeOf(like: IdentifiedTrial, stored: StoredTrial): Regrade | undefined {
  if (stored.error && !isGradingError(stored.error)) return undefined;
  // Some of an agent's endings fail a trial with no check run.
  if (!stored.error && stored.seconds.verifier === null) return undefined;
  const changed = changedInputs(stored.inputs?.grading ?? like.inputs.grading, like.inputs.grading);
  if (changed.length === 0 && !stored.error) return undefined;
  const reason = changed.length > 0 ? describeChanges(changed) : "its verifier ended in an error";
  return { planned: { ...like, attempt: stored.attempt ?? like.attempt }, stored, reason };
}

/** Why it cannot be regraded, as far as that shows before its verifier runs. */
function obstacleTo({ planned: { task }, stored }: Regrade): string | undefined {
  if (stored.inputs === undefined) return EARLIER_RELEASE;
  return stored.no_regrade ?? (task.sharedVerifier || task.needs.verifierImage ? NOT_APART : undefined);
}

/** The trial stays in its job, at least until a successor is there. */
export function giveUp(work: Work, { planned, stored }: Regrade, reason: string, runsAgain: boolean): void {
  work.ungradable.push({ stored, mark: { checks: checksOf(planned), reason } });
  if (!runsAgain) return;
  work.pending.push(planned);
  if (!work.errored.get(keyOf(planned))?.includes(stored)) work.errored.set(keyOf(planned), [stored]);
}

/** The trials that will stay with no verdict by today's checks. */
export function leftUngraded({ ungradable, pending }: Work): Ungradable[] {
  const replaced = new Set(pending.map(keyOf));
  return ungradable.filter(({ stored }) => !replaced.has(keyOf(stored)));
}

/** Every stored trial that counts, before the work is done. */
export function countingTrials({ reused, extra, errored, regrades, ungradable }: Work): Set<StoredTrial> {
  const waiting = [...regrades, ...ungradable].map(({ stored }) => stored);
  return new Set([...reused, ...extra, ...[...errored.values()].flat(), ...waiting]);
}

/**
 * In format 1 one hash stood for both parts of an identity, so nothing tells whether the agent would meet the same
 * today. Such a trial is taken to be the planned one, with an outdated grade: whether to pay again is the user's choice.
 */
function migrated(trial: StoredTrial, planned: IdentifiedTrial | undefined): StoredTrial {
  if (trial.inputs !== undefined || planned === undefined || trial.identity === planned.identity) return trial;
  const inputs = { agent: planned.inputs.agent, grading: {} };
  return { ...trial, identity: planned.identity, inputs, no_regrade: EARLIER_RELEASE };
}

function checksOf({ inputs }: IdentifiedTrial): string {
  return hashOf(JSON.stringify([inputs.grading, ofAnyAgent(inputs.agent)]));
}

/** What today's checks take an agent to have met. A newer toolbox, as after an upgrade, asks for no other answer. */
function ofAnyAgent(inputs: Hashes): Hashes {
  return Object.fromEntries(Object.entries(inputs).filter(([name]) => ![...AGENTS_OWN, "sandbox"].includes(name)));
}

function checksDiffer({ inputs }: StoredTrial, sameTask: IdentifiedTrial | undefined): boolean {
  const changed = (before: Hashes, now: Hashes): boolean =>
    changedInputs(before, now).some((input) => input.startsWith("task:"));
  return inputs !== undefined && sameTask !== undefined && changed(inputs.grading, sameTask.inputs.grading);
}
