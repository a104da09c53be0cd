import type { Group } from "../../base/collections.ts";
import type { StoredTrial } from "../../record/record.ts";
import type { Comparison, Verdict } from "../model.ts";
import { ALPHA, holm } from "../statistics/basics.ts";
import { estimateDifference, tasksNeeded } from "../statistics/difference.ts";
import { estimateRatio } from "../statistics/ratio.ts";
import { subjectOf } from "../subjects.ts";
import { type Measure, pairByTask, passDifferences } from "./pairs.ts";
import { isScored } from "./trials.ts";

// An interval that reaches further than this on each side cannot tell "alike" from "far apart".
const WIDEST_USEFUL_MARGIN = 0.3;
// With fewer, a ratio's test rests wholly on its assumption of a normal distribution.
const FEWEST_TASKS_FOR_COST = 4;

/** Each arm against the baseline, for one agent and model. The verdicts are corrected as one family. */
export function compareArms(arms: Group<StoredTrial>[], baseline: Group<StoredTrial>): Comparison[] {
  const ratio = (trials: StoredTrial[], measure: Measure): ReturnType<typeof estimateRatio> =>
    estimateRatio(pairByTask(trials, baseline, (trial) => (isScored(trial) ? measure(trial) : null)));
  const paired = arms.map((trials) => {
    const differences = passDifferences(trials, baseline);
    const cost = ratio(trials, ({ usage }) => usage.cost_usd);
    return { trials, differences, passing: estimateDifference(differences), cost };
  });
  const raw = paired.map(({ passing }) => passing?.p ?? null);
  const corrected = holm(raw);
  const correctedCosts = holm(paired.map(({ cost }) => cost?.p ?? null));

  return paired.map(({ trials, differences, passing, cost }, index) => {
    const p = corrected[index] ?? null;
    const clear = direction(p, passing?.estimate.value);
    const isWide = !passing || passing.margin > WIDEST_USEFUL_MARGIN;
    const changesWith = (errorsAs: [number, number]): boolean => {
      const other = estimateDifference(passDifferences(trials, baseline, errorsAs));
      return direction(holm(raw.with(index, other?.p ?? null))[index], other?.estimate.value) !== clear;
    };
    const hasErrors = !(trials.every(isScored) && baseline.every(isScored));
    return {
      arm: trials[0].arm,
      baseline: baseline[0].arm,
      ...subjectOf(baseline[0]),
      tasks: differences.length,
      pass_rate_difference: passing?.estimate ?? null,
      p_value: p,
      verdict: clear ?? (isWide ? "too few to tell" : "no clear difference"),
      lost_to_correction: !clear && (passing?.p ?? 1) < ALPHA,
      needed: clear ? null : tasksNeeded(differences, arms.length),
      errors_could_change_verdict: hasErrors && (changesWith([0, 1]) || changesWith([1, 0]) || changesWith([0, 0])),
      cost_ratio: cost?.ratio ?? null,
      cost_verdict:
        !cost || cost.ratio.tasks < FEWEST_TASKS_FOR_COST
          ? "too few to tell"
          : (direction(correctedCosts[index], 1 - cost.ratio.value) ?? "no clear difference"),
      token_ratio: ratio(trials, totalTokens)?.ratio ?? null,
      time_ratio: ratio(trials, ({ seconds }) => seconds.agent)?.ratio ?? null,
    };
  });
}

function direction(p: number | null | undefined, gain = 0): Verdict | undefined {
  if ((p ?? 1) >= ALPHA) return undefined;
  return gain > 0 ? "better" : "worse";
}

function totalTokens({ usage }: StoredTrial): number | null {
  return usage.input_tokens === null || usage.output_tokens === null ? null : usage.input_tokens + usage.output_tokens;
}
