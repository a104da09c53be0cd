import { distinct, type Group, sum } from "../../base/collections.ts";
import { counted } from "../../base/strings.ts";
import { cost, list, rateInterval } from "../format.ts";
import type { ArmSummary, Comparison } from "../model.ts";
import { type Choice, isMostlyErrors, passingVerdict } from "./choice.ts";
import { onCost, onOthers, onPassing } from "./claims.ts";

/** What one agent and model's trials show, and which arm to pick. It claims nothing that a verdict does not. */
export function composeAnswer(arms: Group<ArmSummary>, comparisons: Comparison[], choice?: Choice): string {
  return [onResults(arms, comparisons, choice), onStarts(arms)].filter(Boolean).join(" ");
}

/** An attempt that did not start is in no rate, so an arm that often fails to start looks better than it is. */
function onStarts(arms: ArmSummary[]): string {
  const connectors = arms.filter((arm) => !arm.control);
  if (distinct(connectors.map((arm) => arm.did_not_start)).length < 2) return "";
  const tallies = connectors.map(
    ({ arm, did_not_start: times }) => `${arm} ${times ? counted(times, "time") : "never"}`,
  );
  return `The arms differ in how often they did not start, which the pass rates leave out: ${tallies.join(", ")}.`;
}

function onResults(arms: Group<ArmSummary>, comparisons: Comparison[], choice?: Choice): string {
  const [{ agent }] = arms;
  if (agent === "oracle") return oracleAnswer(arms);
  if (agent === "nop") return nopAnswer(arms);
  if (total(arms, "scored") === 0) return "No answer: every trial ended in an error.";
  // A control shows what can be guessed. It is no candidate, and is spoken of only where it was made the baseline.
  const connectors = arms.filter((arm) => !arm.control);
  const toControl = comparisons
    .filter(({ baseline, tasks }) => tasks > 0 && !connectors.some(({ arm }) => arm === baseline))
    .filter(({ arm }) => connectors.some((other) => other.arm === arm) && arm === (choice?.[0].arm ?? arm))
    .map((comparison) => onPassing({ ...comparison, baseline: `the control ${comparison.baseline}` }));
  const sentences = choice
    ? advise(connectors, choice)
    : [...(connectors.length > 1 ? connectors : arms).map(describeArm), whyNoPick(connectors)];
  return [...sentences, ...toControl].filter(Boolean).join(" ");
}

function advise(connectors: ArmSummary[], choice: Choice): string[] {
  const [versus, ...others] = choice;
  const figures = (name: string): string[] => connectors.filter(({ arm }) => arm === name).map(passesAndCost);
  const isClear = passingVerdict(versus) === "better" || versus.cost_verdict === "better";
  const leftOut = connectors.filter(
    ({ arm }) => arm !== versus.arm && !choice.some(({ baseline }) => baseline === arm),
  );
  return [
    `Pick ${versus.arm}${isClear ? "" : " for now"}: it ${figures(versus.arm)}.`,
    `The runner-up, ${versus.baseline}, ${figures(versus.baseline)}.`,
    onPassing(versus),
    onCost(versus),
    onOthers(others),
    ...leftOut.map(
      (arm) =>
        `${arm.arm} is left out: ${isMostlyErrors(arm) ? "most of its trials ended in errors" : `it shares no scored task with ${versus.arm}`}.`,
    ),
  ];
}

function whyNoPick(connectors: ArmSummary[]): string {
  if (connectors.length < 2) return "There is no other connector to compare.";
  const faulty = connectors.filter(isMostlyErrors).map(({ arm }) => arm);
  if (faulty.length > 0) return `No arm can be picked: most trials of ${list(faulty)} ended in errors.`;
  return `No arm can be picked: ${total(connectors, "passed") === 0 ? "no connector passed a trial" : "no two share a scored task that either passed"}.`;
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

function describeArm(summary: ArmSummary): string {
  const name = summary.control ? `The control ${summary.arm}` : summary.arm;
  if (summary.scored === 0) return `${name} has only errors.`;
  const { passed, scored, tasks, pass_rate } = summary;
  return `${name} passed ${passed} of ${counted(scored, "trial")} on ${counted(tasks, "task")}: ${rateInterval(pass_rate)}${inDollars(summary)}.`;
}

function passesAndCost(summary: ArmSummary): string {
  return `passed ${summary.passed} of ${counted(summary.scored, "trial")}${inDollars(summary)}`;
}

function inDollars({ mean_cost_usd: trial, cost_per_pass_usd: pass, cost_estimated: estimated }: ArmSummary): string {
  if (trial === null) return "";
  const perPass = pass === null || pass === trial ? "" : ` and ${cost(pass, estimated)} a pass`;
  return `, at ${cost(trial, estimated)} a trial${perPass}`;
}

function total(arms: ArmSummary[], field: "trials" | "scored" | "passed" | "escaped"): number {
  return sum(arms.map((arm) => arm[field]));
}
