import { type Group, groupsOf } from "../../base/collections.ts";
import type { StoredTrial } from "../../record/record.ts";
import type { RuleSummary } from "../model.ts";
import { subjectOf } from "../subjects.ts";
import { isScored } from "./trials.ts";

/** How often each of the tasks' `calls` held in one arm. */
export function summarizeRules(trials: Group<StoredTrial>): RuleSummary[] {
  const [first] = trials;
  const results = trials
    .filter(isScored)
    .flatMap(({ task, call_rules }) => (call_rules ?? []).map((rule) => ({ task, ...rule })));
  return groupsOf(results, ({ task, rule }) => JSON.stringify([task, rule])).map((group) => ({
    ...subjectOf(first),
    arm: first.arm,
    task: group[0].task,
    rule: group[0].rule,
    held: group.filter(({ held }) => held).length,
    trials: group.length,
  }));
}
