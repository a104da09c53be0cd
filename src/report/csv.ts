import { stringify } from "csv-stringify/sync";
import type { Summary } from "./model.ts";
import { plainLine } from "./plain.ts";

const COLUMNS = [
  ...["task", "arm", "agent", "model", "attempt", "outcome", "reward", "cost_usd", "cost_estimated"],
  ...["input_tokens", "cached_tokens", "output_tokens", "turns", "seconds.setup", "seconds.agent", "seconds.verifier"],
  ...["connector_calls", "escapes", "limit", "error.cause", "error.message", "evidence", "dir", "cause"],
  ...["context.harness", "context.connector", "context.skills", "context.results", "context.rest"],
  ...["source", "judge_cost_usd"],
];

/** One row a trial, for a spreadsheet or a data frame. What is unknown is empty. */
export function renderCsv({ trials }: Summary): string {
  return stringify(trials, {
    header: true,
    columns: COLUMNS.map((key) => ({ key, header: key.replace(".", "_") })),
    cast: {
      boolean: String,
      // Only text is escaped: a negative reward is a number, not a formula.
      string: (text) => ({ value: plainLine(text).trim(), escape_formulas: true }),
    },
  });
}
