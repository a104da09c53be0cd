import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { sum } from "../base/collections.ts";
import { messageOf } from "../base/errors.ts";
import type { Accounts } from "../gateway/model/ledger.ts";
import { type ListPrice, loadListPrices } from "../meter/price.ts";
import { isFree } from "../plan/trials.ts";
import { EVIDENCE } from "../record/evidence.ts";
import { isAgentCall, lineOf, type ModelCallEvent } from "../record/model-calls.ts";
import type { TrialError, TrialRecord } from "../record/record.ts";
import { rewriteRecord } from "../store/store.ts";
import type { TrialContext } from "./context.ts";
import { reaches } from "./spend.ts";

const CUT_OFF: TrialError = {
  cause: "interrupted",
  message: "The run's budget was spent, so the trial was cut off.",
  retryable: false,
};
/** As the verifier's error, it keeps the agent's work, which is paid for. */
const JUDGE_CUT_OFF: TrialError = {
  cause: "verifier",
  message: "The run's budget was spent, so the judge was cut off.",
  retryable: false,
};

/**
 * Holds a trial's model calls to its own cap and to the run's budget. Each is written to `journal` at once, beside the
 * record that is to stand for the trial if the run is killed before a checkpoint.
 */
export function openAccounts(context: TrialContext, journal: string, ifKilled: () => TrialRecord): Accounts {
  const { services, label, name, stop, warnings } = context;
  const { spend, redactor, study } = services;
  const calls = new Set<ModelCallEvent>();
  const costOf = (some: ModelCallEvent[]): number => sum(some.map(({ cost_usd }) => cost_usd ?? 0));
  const provider = label.model?.includes("/") ? label.model.split("/")[0] : undefined;
  let listPrice: ListPrice | undefined;
  let warned = false;

  async function ready(): Promise<void> {
    listPrice ??= await loadListPrices();
  }
  // Loaded while the sandbox starts, so that the first call does not wait.
  if (!isFree(label)) ready().catch(() => {});

  function save(call: ModelCallEvent): void {
    const file = join(journal, EVIDENCE.modelCalls);
    if (mkdirSync(dirname(file), { recursive: true })) rewriteRecord({ ...ifKilled(), dir: journal });
    appendFileSync(file, redactor.text(lineOf(call)));
  }

  return {
    ready,
    listPrice: (usage, model, host) => listPrice?.(usage, model, { host, provider }) ?? null,
    refusal(call) {
      const cap = study.config.max_trial_cost_usd;
      if (isAgentCall(call) && cap !== undefined && reaches(costOf([...calls].filter(isAgentCall)), cap)) {
        if (call.phase === "agent") stop.atLimit("budget");
        return "the trial has reached its cost limit.";
      }
      if (stop.reason?.error || (stop.reason && isAgentCall(call))) return "the agent has been stopped.";
      if (!spend.isSpent()) return undefined;
      // Once the verdict is in, there is nothing left to cut off.
      if (call.phase !== "cleanup") {
        spend.hasCutOff = true;
        stop.withError(["verifier", "leftover"].includes(call.phase) ? JUDGE_CUT_OFF : CUT_OFF);
      }
      return "the run's budget is spent.";
    },
    book(call) {
      calls.add(call);
      spend.note(name, costOf([...calls]));
      try {
        save(call);
      } catch (error) {
        // A full disk must not break the call that is being paid for.
        if (!warned)
          warnings.push(`A model call could not be saved, so a kill could have lost its cost: ${messageOf(error)}`);
        warned = true;
      }
    },
  };
}

/** For a trial whose agent has ended. */
export function capWarnings({ services, label }: TrialContext, calls: ModelCallEvent[]): string[] {
  const isHeld = calls.some((call) => isAgentCall(call) && call.cost_usd !== null);
  if (isHeld || isFree(label) || services.study.config.max_trial_cost_usd === undefined) return [];
  return ["The cap on a trial's cost did not apply, since the gateway could price none of the agent's model calls."];
}
