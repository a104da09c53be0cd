import { counted } from "../../base/strings.ts";
import * as format from "../format.ts";
import type { ArmSummary, Comparison, Ratio } from "../model.ts";
import { armName, costEntry, theseTasksEntry, verdictEntry } from "../sections/arms.ts";
import { contextCard } from "./context-chart.ts";
import { type Child, card } from "./dom.ts";
import { intervalPlot, type Mark, scatterPlot } from "./plots.ts";
import { costScale, differenceScale, RATES, ratioScale } from "./scales.ts";

/** The charts of one agent and model: those that it has figures for. */
export function charts(arms: ArmSummary[], comparisons: Comparison[]): Child[] {
  const mark = (arm: string): Pick<Mark, "name" | "position"> => ({
    name: arm,
    position: arms.findIndex((other) => other.arm === arm),
  });
  const rates = arms.map((arm) => ({
    ...mark(arm.arm),
    name: armName(arm),
    interval: arm.pass_rate,
    text: format.rateInterval(arm.pass_rate),
    detail: { text: `${arm.passed}/${arm.scored} on ${counted(arm.tasks, "task")}` },
  }));
  const differences = comparisons.map((comparison) => {
    const these = theseTasksEntry(comparison);
    return {
      ...mark(comparison.arm),
      interval: comparison.pass_rate_difference,
      text: format.differenceInterval(comparison.pass_rate_difference),
      detail: these ? { ...these, text: `${these.text} on these tasks` } : verdictEntry(comparison),
    };
  });
  const ratios = comparisons.map((comparison) => ({
    ...mark(comparison.arm),
    interval: comparison.bill_ratio,
    text: format.ratioInterval(comparison.bill_ratio),
    detail: costEntry(comparison),
  }));
  const priced = arms.flatMap((arm) => {
    const { mean_cost_usd: x, pass_rate: interval } = arm;
    const cost = format.cost(x, arm.cost_estimated);
    const text = `${format.rateInterval(interval)}, ${cost} a trial`;
    return x === null || !interval ? [] : [{ ...mark(arm.arm), x, interval, text, detail: { text: cost } }];
  });
  const baseline = comparisons[0]?.baseline;
  return [
    card("Pass rate", "With 95% intervals. Errors are left out.", intervalPlot(rates, RATES)),
    priced.some(({ x }) => x > 0) &&
      card(
        "Cost against pass rate",
        "Mean cost of a trial. Up and left is better.",
        scatterPlot(priced, costScale(priced.map(({ x }) => x))),
      ),
    differences.length > 0 &&
      card(
        `Passing, against ${baseline}`,
        "In points, paired on shared tasks. Right is better.",
        intervalPlot(differences, differenceScale(ends(differences)), 0),
      ),
    ratios.some(({ interval }) => interval) &&
      card(
        `Cost, against ${baseline}`,
        "The bill for the shared tasks, as a ratio. Left is cheaper.",
        intervalPlot(ratios, ratioScale(ends(ratios)), 1),
      ),
    contextCard(arms),
  ];
}

function ends(marks: { interval: Omit<Ratio, "tasks"> | null }[]): number[] {
  return marks.flatMap(({ interval }) =>
    interval ? [interval.low ?? interval.value, interval.high ?? interval.value] : [],
  );
}
