import { type Group, sum } from "../../base/collections.ts";
import { memoize } from "../../base/memoize.ts";
import type { StoredTrial } from "../../record/record.ts";
import type { Comparison, Counts, TwoWayVerdict } from "../model.ts";
import { compareArms } from "./comparisons.ts";
import { passDifferences } from "./pairs.ts";
import { countOutcomes, isControl } from "./trials.ts";

/** The arm to pick against each of its rivals as the baseline, the runner-up first. */
export type Choice = Group<Comparison>;

type Arm = Group<StoredTrial>;
type Compare = (arm: Arm, other: Arm) => Comparison;

// "Not shown to be worse" is no comfort in a small run, so a cheaper arm must also have passed nearly as often.
const WIDEST_GAP_FOR_A_SAVING = 0.1;
const ROUNDING = 1e-9;

/** Undefined where no two connectors can be compared, or none passed. `table` has each arm against the baseline. */
export function chooseArm(arms: Arm[], table: Comparison[]): Choice | undefined {
  const shares = (arm: Arm, other: Arm): boolean => arm !== other && passDifferences(arm, other).length > 0;
  const sound = arms.filter((arm) => !arm.every(isControl) && !isMostlyErrors(countOutcomes(arm)));
  const candidates = sound.filter((arm) => sound.some((other) => shares(arm, other)));
  if (sum(candidates.map((arm) => countOutcomes(arm).passed)) === 0) return undefined;
  const compare = comparer(countPairs(arms), table);
  const pick = best(candidates, compare);
  const rivals = candidates.filter((arm) => shares(arm, pick));
  const second = best(rivals, compare);
  return [compare(pick, second), ...rivals.filter((arm) => arm !== second).map((arm) => compare(pick, arm))];
}

/** The trials decide which two arms the answer compares, so its tests are corrected for all that it might have. */
export function countPairs(arms: Arm[]): number {
  const connectors = arms.filter((arm) => !arm.every(isControl)).length;
  return Math.max(1, arms.length - 1, (connectors * (connectors - 1)) / 2);
}

/** The few trials that such an arm has left would flatter it. */
export function isMostlyErrors({ errors, scored }: Counts): boolean {
  return errors > scored;
}

/** The verdict for tasks like these or, where that cannot tell, for these very tasks. */
export function passingVerdict({ verdict, on_these_tasks: these }: Comparison): TwoWayVerdict {
  return verdict === "better" || verdict === "worse" ? verdict : (these?.verdict ?? verdict);
}

/** The arm that passed most often, unless one that is about as good clearly costs less. Arms meet on shared tasks only. */
function best(arms: Arm[], compare: Compare): Arm {
  const gap = ({ pass_rate_difference: difference }: Comparison): number => difference?.value ?? -1;
  const perPass = (versus: Comparison): number => versus.cost_per_pass_ratio ?? 1;
  const leader = arms.reduce((ahead, arm) => {
    const versus = compare(arm, ahead);
    return (Math.abs(gap(versus)) < ROUNDING ? perPass(versus) < 1 - ROUNDING : gap(versus) > 0) ? arm : ahead;
  });
  const saves = (versus: Comparison): boolean =>
    versus.cost_verdict === "better" &&
    passingVerdict(versus) !== "worse" &&
    gap(versus) >= -WIDEST_GAP_FOR_A_SAVING - ROUNDING;
  const cheaper = arms.filter((arm) => arm !== leader && saves(compare(arm, leader)));
  return cheaper.sort((a, b) => perPass(compare(a, leader)) - perPass(compare(b, leader)))[0] ?? leader;
}

/** A pair that the table has keeps the table's verdicts, so that the two never disagree. */
function comparer(pairs: number, table: Comparison[]): Compare {
  const shown = (arm: Arm, other: Arm): Comparison | undefined =>
    table.find((row) => row.arm === arm[0].arm && row.baseline === other[0].arm);
  const against = memoize((other: Arm) =>
    memoize((arm: Arm): Comparison => {
      const own = shown(arm, other) ?? (compareArms([arm], other, pairs, true)[0] as Comparison);
      const reverse = shown(other, arm);
      if (!reverse) return own;
      const { verdict, cost_verdict, needed, lost_to_correction } = reverse;
      return { ...own, needed, lost_to_correction, verdict: opposite(verdict), cost_verdict: opposite(cost_verdict) };
    }),
  );
  return (arm, other) => against(other)(arm);
}

function opposite<T extends TwoWayVerdict>(verdict: T): T | "better" | "worse" {
  return verdict === "better" ? "worse" : verdict === "worse" ? "better" : verdict;
}
