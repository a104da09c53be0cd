import { groupBy } from "../base/collections.ts";
import { counted } from "../base/strings.ts";
import type { StoredTrial } from "../record/record.ts";
import { passDifferences } from "./figures/pairs.ts";
import { countOutcomes, isControl } from "./figures/trials.ts";
import { differenceInterval } from "./format.ts";
import { plainLine } from "./plain.ts";
import { ALPHA, holm } from "./statistics/basics.ts";
import { estimateDifference } from "./statistics/difference.ts";
import { subjectName } from "./subjects.ts";

export interface Gate {
  failUnder?: number;
  against?: StoredTrial[];
}

export interface Judgement {
  failures: string[];
  caveats: string[];
}

/** The reasons why the gate fails, each one line: none where it passes. Having nothing to judge is one. */
export function checkGate(trials: StoredTrial[], { failUnder, against }: Gate): string[] {
  if (failUnder === undefined && against === undefined) return [];
  const arms = byArm(trials);
  if (arms.size === 0) return ["The gate has nothing to judge: there are no trials, controls aside."];
  return [
    ...(failUnder === undefined ? [] : belowRate(arms, failUnder)),
    ...(against === undefined ? [] : dropped(arms, byArm(against))),
  ].map(plainLine);
}

/** What the gate could not have caught, so that a pass is not taken for more than it is. */
export function gateCaveats(trials: StoredTrial[], { failUnder, against }: Gate): string[] {
  if (failUnder === undefined && against === undefined) return [];
  const { errors } = countOutcomes(trials);
  return [
    ...(errors > 0 ? [`${counted(errors, "error")} went unjudged.`] : []),
    ...(against === undefined ? [] : unpaired(byArm(trials), byArm(against))),
  ].map(plainLine);
}

function unpaired(now: Arms, earlier: Arms): string[] {
  const caveats = [...now].flatMap(([name, group]) => {
    const before = earlier.get(name);
    if (!before) return [`${name} is not in the earlier run, so --against did not judge it.`];
    const differences = passDifferences(group, before);
    const worst = estimateDifference(differences.map(() => -1));
    if (!worst || (worst.p ?? 1) * now.size < ALPHA) return [];
    return [
      `${name} shares only ${counted(differences.length, "task")} with the earlier run: too few to show any drop.`,
    ];
  });
  const gone = [...earlier.keys()].filter((name) => !now.has(name));
  return [...caveats, ...gone.map((name) => `${name} is only in the earlier run.`)];
}

type Arms = Map<string, StoredTrial[]>;

/** A control is meant to fail, so no gate judges it. */
function byArm(trials: StoredTrial[]): Arms {
  const judged = trials.filter((trial) => !isControl(trial));
  return groupBy(judged, (trial) => `${trial.arm} (${subjectName(trial)})`);
}

function belowRate(arms: Arms, least: number): string[] {
  const percent = (rate: number): string => `${Number((rate * 100).toFixed(2))}%`;
  return [...arms].flatMap(([name, trials]) => {
    const { passed, scored } = countOutcomes(trials);
    if (scored === 0) return [`${name} has only errors, so --fail-under has nothing to judge.`];
    if (passed / scored >= least) return [];
    return [`${name} passed ${passed}/${scored} (${percent(passed / scored)}), under ${percent(least)}.`];
  });
}

function dropped(arms: Arms, earlier: Arms): string[] {
  const paired = [...arms].flatMap(([name, trials]) => {
    const before = earlier.get(name);
    const differences = passDifferences(trials, before ?? []);
    return before ? [{ name, tasks: differences.length, difference: estimateDifference(differences) }] : [];
  });
  if (paired.length === 0) {
    return ["--against has nothing to judge: the earlier run has no arm with the same name, agent and model."];
  }
  const corrected = holm(paired.map(({ difference }) => difference?.p ?? null));
  return paired.flatMap(({ name, tasks, difference }, index) => {
    if (!difference) return [`${name} shares no scored task with the earlier run, so --against has nothing to judge.`];
    if ((corrected[index] ?? 1) >= ALPHA || difference.estimate.value > 0) return [];
    const drop = differenceInterval(difference.estimate, " points");
    return [`${name} passes less often than in the earlier run: ${drop} over ${counted(tasks, "shared task")}.`];
  });
}
