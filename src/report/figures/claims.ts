// The sentences that compare two arms.
import { groupBy } from "../../base/collections.ts";
import { counted } from "../../base/strings.ts";
import { differenceInterval, list, points, times } from "../format.ts";
import type { Comparison } from "../model.ts";
import { passingVerdict } from "./choice.ts";

export function onPassing(comparison: Comparison): string {
  const { arm, baseline, tasks, verdict, needed, lost_to_correction: lost, pass_rate_difference: gap } = comparison;
  const shown = passingVerdict(comparison);
  const often = `${arm} passes ${shown === "better" ? "more" : "less"} often than ${baseline}`;
  const interval = differenceInterval(gap, " points");
  const shared = counted(tasks, "shared task");
  if (verdict === "better" || verdict === "worse") return `Over ${shared}, ${often}: ${interval}.`;

  const more =
    verdict === "too few to tell" &&
    needed &&
    `it takes about ${needed.tasks} tasks to show a gap of ${Math.round(needed.difference * 100)} points`;
  const unclear = `no clear difference in passing${lost ? ", once corrected" : ""}: ${interval}`;
  if (shown === "no clear difference") {
    return more
      ? `With ${shared}, there are too few to tell whether ${arm} or ${baseline} passes more often: ${more}.`
      : `Over ${shared}, ${arm} and ${baseline} show ${unclear}.`;
  }
  const these = tasks === 1 ? "this task" : `these ${counted(tasks, "task")}`;
  const found =
    shown === "mixed"
      ? `${arm} and ${baseline} differ, but each is ahead on some`
      : `${often} (${points(gap?.value ?? 0)} points)`;
  const beyond = more
    ? `That is too few to speak for other tasks: ${more}`
    : `For other tasks like them there is ${unclear}`;
  return `On ${these}, ${found}. ${beyond}.`;
}

export function onCost(comparison: Comparison): string {
  const { arm, baseline, cost_ratio: typical, bill_ratio: bill, cost_per_pass_ratio: perPass } = comparison;
  if (!typical || !bill) return "";
  const ratios = [`${times(bill.value)} in all`, ...(perPass === null ? [] : [`${times(perPass)} for each pass`])];
  switch (comparison.cost_verdict) {
    case "better":
      return `${arm} costs less than ${baseline}: ${list(ratios)}.`;
    case "worse":
      return `${arm} costs more than ${baseline}: ${list(ratios)}.`;
    case "mixed":
      // The arm to pick has passed something, so it is the other that has no cost per pass.
      if (perPass === null) return `What ${baseline} spent bought no pass.`;
      return `Cost points both ways: against ${baseline}, ${arm} spends ${list([`${times(typical.value)} on a typical task`, ...ratios])}.`;
    case "no clear difference":
      return "There is no clear difference in cost.";
    case "too few to tell":
      return "";
  }
}

/** What is clear of the arms behind the runner-up. Each is the baseline of a comparison with the pick. */
export function onOthers(others: Comparison[]): string {
  const clearOf = (other: Comparison, ending: string): string => {
    const where = other.verdict === "better" ? "" : " on these tasks";
    return [
      passingVerdict(other) === "better" && `pass${ending && "es"} less often${where}`,
      other.cost_verdict === "better" && `cost${ending} more`,
      other.cost_verdict === "worse" && `cost${ending} less`,
    ]
      .filter(Boolean)
      .join(" and ");
  };
  const clauses = [...groupBy(others, (other) => clearOf(other, ""))]
    .filter(([plural]) => plural !== "")
    .map(
      ([plural, group]) =>
        `${list(group.map(({ baseline }) => baseline))} ${group.length > 1 ? plural : clearOf(group[0], "s")}`,
    );
  return clauses.length === 0 ? "" : `Compared with ${others[0]?.arm}, ${clauses.join("; ")}.`;
}
