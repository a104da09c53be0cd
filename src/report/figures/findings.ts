import { type Group, groupsOf, sum, sumOfKnown } from "../../base/collections.ts";
import type { StoredTrial } from "../../record/record.ts";
import type { ErrorGroup, EscapeGroup, ToolSummary } from "../model.ts";
import { subjectOf } from "../subjects.ts";

// Each of these takes the trials of one arm, agent and model: what there is to fix in it.

export function groupErrors(trials: Group<StoredTrial>): ErrorGroup[] {
  const errors = trials.flatMap(({ error, dir }) => (error ? [{ ...error, dir }] : []));
  return groupsOf(errors, (error) => error.cause).map((group) => ({
    arm: trials[0].arm,
    ...subjectOf(trials[0]),
    cause: group[0].cause,
    trials: group.length,
    example: { message: group[0].message, dir: group[0].dir },
  }));
}

export function groupEscapes(trials: Group<StoredTrial>): EscapeGroup[] {
  const attempts = trials.flatMap((trial) => trial.escapes);
  return groupsOf(attempts, ({ app, way, detail }) => `${app}\0${way}\0${detail}`).map((group) => ({
    arm: trials[0].arm,
    ...subjectOf(trials[0]),
    ...group[0],
    succeeded: group.filter((attempt) => attempt.succeeded).length,
    blocked: group.filter((attempt) => !attempt.succeeded).length,
  }));
}

export function summarizeTools(trials: Group<StoredTrial>): ToolSummary[] {
  const uses = trials.flatMap(({ apps }) => apps.flatMap(({ app, tools }) => tools.map((tool) => ({ app, tool }))));
  return groupsOf(uses, ({ app, tool }) => `${app}\0${tool.name}`).map((group) => {
    const tools = group.map(({ tool }) => tool);
    const calls = sum(tools.map((tool) => tool.calls));
    const timedCalls = sum(tools.map((tool) => (tool.ms === null ? 0 : tool.calls)));
    const bytes = sum(tools.map((tool) => tool.bytes_out));
    const ms = sumOfKnown(tools.map((tool) => tool.ms));
    return {
      arm: trials[0].arm,
      ...subjectOf(trials[0]),
      app: group[0].app,
      name: group[0].tool.name,
      calls,
      failures: sum(tools.map((tool) => tool.failures)),
      bytes_out: bytes,
      mean_bytes_out: calls > 0 ? bytes / calls : null,
      mean_ms: ms !== null && timedCalls > 0 ? ms / timedCalls : null,
    };
  });
}
