import * as format from "../format.ts";
import type { TrialSummary } from "../model.ts";
import { PART_NAMES, resultsSection, tokens } from "../sections/context.ts";
import { ifAny, section } from "../sections/section.ts";
import { type Child, el } from "./dom.ts";
import { sectionTable } from "./tables.ts";

export const MEASURES: Record<string, (trial: TrialSummary) => string> = {
  reward: (trial) => format.decimal(trial.reward),
  cost: (trial) => format.cost(trial.cost_usd, trial.cost_estimated),
  "tokens in": (trial) => format.quantity(trial.input_tokens),
  time: (trial) => format.seconds(trial.seconds.agent),
  calls: (trial) => format.quantity(trial.connector_calls),
};

const DETAILS: typeof MEASURES = {
  cached: (trial) => format.quantity(trial.cached_tokens),
  "tokens out": (trial) => format.quantity(trial.output_tokens),
  turns: (trial) => format.quantity(trial.turns),
  setup: (trial) => format.seconds(trial.seconds.setup),
  verifier: (trial) => format.seconds(trial.seconds.verifier),
};

export function outcomePill({ outcome, cause, limit }: TrialSummary): HTMLElement {
  return el("span", `pill ${outcome}`, [outcome, cause ?? limit].filter(Boolean).join(": "));
}

/** What the summary knows of one trial: its figures, and what went wrong. */
export function trialFacts(trial: TrialSummary): Child[] {
  const facts = [
    ...Object.entries({ ...MEASURES, ...DETAILS }).map(([name, read]) => [name, read(trial)]),
    ...Object.entries(trial.rewards ?? {}).flatMap(([name, score]) =>
      name === "reward" ? [] : [[name, format.decimal(score)]],
    ),
  ].filter(([, text]) => text !== format.UNKNOWN);
  return [
    el("dl", "facts", ...facts.map(([name, text]) => el("div", {}, el("dt", {}, name), el("dd", {}, text)))),
    trial.error && el("p", "notice", trial.error.message),
    trial.reason && el("p", "notice", trial.reason),
    ...trial.call_rules.map(({ rule, held }) => !held && el("p", "notice", `Did not hold, and is not scored: ${rule}`)),
    ...trial.warnings.map((text) => el("p", "notice", text)),
    ...trial.escape_attempts.map(({ app, way, detail, succeeded }) =>
      el("p", "notice", el("b", {}, succeeded ? "Escaped" : "Blocked"), ` to ${app} by ${way}: ${detail}`),
    ),
  ];
}

export function trialCalls({ tools, context }: TrialSummary): Child[] {
  const calls = section("Connector calls", tools, [
    { head: "tool", align: "left", entry: ({ app, name }) => `${app}: ${name}` },
    { head: "calls", entry: ({ calls }) => String(calls) },
    { head: "failed", entry: ({ failures }) => ifAny(failures, "bad") },
    { head: "sent", entry: (tool) => (context ? undefined : format.bytes(tool.bytes_in)) },
    { head: "returned", entry: (tool) => (context ? undefined : format.bytes(tool.bytes_out)) },
    { head: "time", entry: ({ ms }) => (ms === null ? undefined : format.milliseconds(ms)) },
  ]);
  const parts = section("Context, in tokens", context ? PART_NAMES : [], [
    { head: "part", align: "left", entry: ([, name]) => name },
    { head: "a turn", entry: ([part]) => tokens(context ? context[part] / context.turns : undefined) },
    { head: "over all turns", entry: ([part]) => tokens(context?.[part]) },
  ]);
  const tables = [...calls, ...parts, ...resultsSection("Results, in tokens", context?.tools ?? [])];
  return tables.flatMap((table) => [el("h4", {}, table.title), sectionTable(table)]);
}
