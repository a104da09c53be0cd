import { distinct, type Group, sum } from "../../base/collections.ts";
import { counted } from "../../base/strings.ts";
import { differenceInterval, list, rateInterval, times } from "../format.ts";
import type { ArmSummary, Comparison, Verdict } from "../model.ts";

/** What one agent and model's trials show, in a sentence or two. It claims nothing that a verdict does not. */
export function composeAnswer(arms: Group<ArmSummary>, comparisons: Comparison[]): string {
  const [{ agent }] = arms;
  if (agent === "oracle") return oracleAnswer(arms);
  if (agent === "nop") return nopAnswer(arms);
  if (total(arms, "scored") === 0) return "No answer: every trial ended in an error.";
  // A control shows what can be guessed. It is no candidate, so it is neither praised nor faulted.
  const rivals = comparisons.filter(({ arm }) => !arms.some((other) => other.arm === arm && other.control));
  const [first] = rivals;
  if (!first) return `${arms.map(describeArm).join(" ")} There is no other connector to compare.`;
  const { baseline } = first;
  // More tasks would not help an arm that has only errors, so it is not called too few.
  const paired = rivals.filter((rival) => rival.tasks > 0);
  const apart = rivals.filter((rival) => rival.tasks === 0);
  const leftOut =
    apart.length > 0 && `${names(apart)} cannot be compared with ${baseline}: no task was scored in both.`;
  if (paired.length === 0) return [...arms.map(describeArm), leftOut].join(" ");
  const sentences = arms.some(({ arm, control }) => control && arm === baseline)
    ? [onPassing(paired, `the control ${baseline}`), "To compare connectors, make one of them the baseline."]
    : [onPassing(paired, baseline), onCost(paired, baseline)];
  return [...sentences, leftOut].filter(Boolean).join(" ");
}

function oracleAnswer(arms: ArmSummary[]): string {
  const real = arms.some((arm) => !arm.control) ? arms.filter((arm) => !arm.control) : arms;
  const faulty = real.filter((arm) => arm.passed < arm.trials).map((arm) => arm.arm);
  const opening = "These are reference solutions: they prove the connectors and the tasks, and compare nothing.";
  const tally = `${total(real, "passed")} of ${counted(total(real, "trials"), "trial")} passed`;
  return `${opening} ${tally}${faulty.length > 0 ? `; look at ${list(faulty)}` : ""}.`;
}

function nopAnswer(arms: ArmSummary[]): string {
  const opening = "The nop agent does nothing: it proves that the tasks need work, and compares nothing.";
  const free = total(arms, "passed") + total(arms, "escaped");
  const tally = `${free} of ${counted(total(arms, "scored"), "scored trial")} passed`;
  return `${opening} ${tally}${free > 0 ? ", so a check is too lax" : ""}.`;
}

function describeArm({ arm, control, passed, scored, tasks, pass_rate }: ArmSummary): string {
  const name = control ? `The control ${arm}` : arm;
  if (scored === 0) return `${name} has only errors.`;
  return `${name} passed ${passed} of ${counted(scored, "trial")} on ${counted(tasks, "task")}: ${rateInterval(pass_rate)}.`;
}

function onPassing(rivals: Comparison[], baseline: string): string {
  const having = (verdict: Verdict): Comparison[] => rivals.filter((rival) => rival.verdict === verdict);
  const [better, worse, alike, open] = [
    having("better"),
    having("worse"),
    having("no clear difference"),
    having("too few to tell"),
  ];
  const tasks = sharedTasks(rivals);
  if (open.length === rivals.length) {
    return `With ${tasks}, there are too few to tell which arm passes most often: ${moreNeeded(open)}.`;
  }
  if (alike.length === rivals.length) {
    const others = alike.length > 1 ? `any of the other ${alike.length} arms` : names(alike);
    return `No clear difference in passing between ${baseline} and ${others}, over ${tasks}.`;
  }
  const clauses = [
    better.length > 0 && `${withGaps(better)} ${better.length > 1 ? "pass" : "passes"} more often than ${baseline}`,
    worse.length > 0 && `${withGaps(worse)} ${worse.length > 1 ? "pass" : "passes"} less often than ${baseline}`,
    alike.length > 0 && `${names(alike)} ${alike.length > 1 ? "show" : "shows"} no clear difference from ${baseline}`,
    open.length > 0 && `there are too few to tell for ${names(open)} (${moreNeeded(open)})`,
  ];
  return `Over ${tasks}, ${clauses.filter(Boolean).join("; ")}.`;
}

function onCost(rivals: Comparison[], baseline: string): string {
  const having = (verdict: Verdict): string[] =>
    rivals.flatMap(({ arm, cost_ratio, cost_verdict }) =>
      cost_ratio && cost_verdict === verdict ? [`${arm} (${times(cost_ratio.value)})`] : [],
    );
  const [less, more] = [having("better"), having("worse")];
  const cost = (arms: string[]): string => `${list(arms)} ${arms.length > 1 ? "cost" : "costs"}`;
  const clauses = [less.length > 0 && `${cost(less)} less`, more.length > 0 && `${cost(more)} more`].filter(Boolean);
  if (clauses.length > 0) return `Compared with ${baseline}, ${clauses.join("; ")}.`;
  return having("no clear difference").length === rivals.length ? "There is no clear difference in cost." : "";
}

function moreNeeded(open: Comparison[]): string {
  const most = open.flatMap(({ needed }) => needed ?? []).reduce((a, b) => (b.tasks > a.tasks ? b : a));
  return `it takes about ${most.tasks} tasks to show a gap of ${Math.round(most.difference * 100)} points`;
}

function sharedTasks(rivals: Comparison[]): string {
  const counts = distinct(rivals.map((rival) => rival.tasks));
  return `${counts.length > 1 ? `${Math.min(...counts)} to ` : ""}${counted(Math.max(...counts), "shared task")}`;
}

function withGaps(rivals: Comparison[]): string {
  return list(rivals.map(({ arm, pass_rate_difference: gap }) => `${arm} (${differenceInterval(gap, " points")})`));
}

function names(rivals: Comparison[]): string {
  return list(rivals.map((rival) => rival.arm));
}

function total(arms: ArmSummary[], field: "trials" | "scored" | "passed" | "escaped"): number {
  return sum(arms.map((arm) => arm[field]));
}
