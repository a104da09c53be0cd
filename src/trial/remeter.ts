import { isDeepStrictEqual } from "node:util";
import { readContext } from "../meter/stored-context.ts";
import { meterTrial } from "../meter/trial.ts";
import type { Task } from "../project/model.ts";
import type { StoredTrial } from "../record/record.ts";
import { type Redactor, redactData } from "../secrets/redactor.ts";
import { commitGrade, stageGrade } from "../store/grades.ts";
import { rewriteRecord } from "../store/store.ts";

/** Runs the meter again over a trial's stored evidence. Resolves to whether its record changed. */
export async function remeter(runDir: string, stored: StoredTrial, task: Task, redactor: Redactor): Promise<boolean> {
  const context = readContext(stored.dir, task);
  // An outage shows only in all the trials together.
  if (context === undefined || stored.cause === "app outage") return false;
  const metered = JSON.parse(JSON.stringify(redactData(redactor, await meterTrial(stored.dir, context))));
  const record: StoredTrial = { ...stored, ...metered };
  // A user may have removed large logs, which is no reason to pay for the trial again.
  if (isDeepStrictEqual(record, stored) || (record.error && !stored.error)) return false;
  record.regrades = (stored.regrades ?? 0) + 1;
  rewriteRecord({ ...record, dir: stageGrade(runDir, stored) });
  commitGrade(runDir, stored);
  Object.assign(stored, record);
  return true;
}
