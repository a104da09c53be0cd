import { sum } from "../../base/collections.ts";
import type { Finding } from "../model.ts";
import { type ArmTallies, failedTask, finding, type OpenTally, openTrials } from "./tallies.ts";

/** `--fail-under`: an arm fails or passes only if its open trials could not change that. */
export function judgeFloor(arm: ArmTallies, least: number): Finding[] {
  const total = (field: keyof OpenTally): number => sum([...arm.tasks.values()].map((tally) => tally[field]));
  const [passed, scored, open] = [total("passed"), total("scored"), total("open")];
  if (scored === 0)
    return [finding("undecided", `${arm.name} has no scored trial, so --fail-under has nothing to judge.`)];
  if (passed / (scored + open) >= least) return [];
  const seen = `${arm.name} passed ${passed}/${scored} (${percent(passed / scored)})`;
  if ((passed + open) / (scored + open) >= least) {
    return [finding("undecided", `${seen}, and ${openTrials(open)} could put it on either side of ${percent(least)}.`)];
  }
  const under = [...arm.tasks]
    .filter(([, tally]) => tally.passed / tally.scored < least)
    .sort(([, a], [, b]) => a.passed / a.scored - b.passed / b.scored)
    .map(([task, tally]) => failedTask(arm, task, tally));
  return [finding("failed", `${seen}, under ${percent(least)}.`, under)];
}

function percent(rate: number): string {
  return `${Number((rate * 100).toFixed(2))}%`;
}
