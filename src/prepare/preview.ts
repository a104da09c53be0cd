import { throwIfAny } from "../base/errors.ts";
import { describePlan, type PlanJson, planAsJson } from "../plan/describe.ts";
import { planRun } from "../plan/plan.ts";
import type { StudyOptions } from "../project/flags.ts";
import { readStudy } from "../project/study.ts";
import { createRedactor, redactData } from "../secrets/redactor.ts";
import { redactionsOf } from "./redactions.ts";

export interface Preview extends PlanJson {
  /** The plan, for a person to read. */
  text: string;
}

export function previewStudy({ config, ...flags }: StudyOptions): Preview {
  const study = readStudy(config, flags);
  const plan = planRun(study);
  throwIfAny(plan.problems);
  const redactor = createRedactor(redactionsOf(study, plan));
  return redactData(redactor, { ...planAsJson(plan, study), text: describePlan(plan, study) });
}
