import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { describeSize } from "../plan/describe.ts";
import { unheldLimits } from "../plan/limits.ts";
import { isFree } from "../plan/trials.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { duration } from "../report/format.ts";
import { thisMachine } from "../sandboxes/machine.ts";
import type { RunMode } from "../store/choose-run.ts";
import { findCommand } from "../store/command.ts";
import { describeWork, summarizeWork } from "../store/describe-work.ts";
import type { Work } from "../store/work.ts";
import { type Prices, totalPrice } from "./budget.ts";
import type { OpenRun } from "./open-run.ts";

const LARGE = { trials: 100, usd: 20 };

/** What a user should know before trials start, and whether it is enough to ask about. */
export function announce(
  { study, plan, sandboxType, exposed }: Prepared,
  run: OpenRun,
  reuse: Work,
  prices: Prices,
  mode: RunMode,
): { lines: string[]; large: boolean } {
  const paid = reuse.pending.map(({ label }) => label).filter((label) => !isFree(label));
  const estimate = totalPrice(paid, prices.mean);
  const budget = study.config.max_cost_usd;
  const times = reuse.reused.flatMap(({ finished_at: at }) => at ?? []).sort();
  const last = run.isNew && mode === "resume" && run.others.find(({ commands }) => findCommand(commands, run.command));
  const summary = summarizeWork(reuse);
  const [, ...reasons] = describeWork("", {
    ...summary,
    groups: summary.groups.filter(({ action }) => action !== "reuse"),
  });
  const lines = [
    `${study.name}: ${describeSize(plan, study)}. Sandbox: ${sandboxType}.`,
    last && `${shown(last.dir)} has finished, so this is a new run. --extend would add to that one instead.`,
    !run.isNew && `Going on with ${shown(run.dir)}: ${counted(reuse.pending.length, "trial")} to run.`,
    ...(run.isNew ? [] : reasons),
    reuse.reused.length > 0 &&
      `Reusing ${counted(reuse.reused.length, "finished trial")}, the oldest from ${ageOf(times[0])} ago.`,
    reuse.superseded.length > 0 && `Moving ${counted(reuse.superseded.length, "superseded trial")} to .history.`,
    exposed.size > 0 && `Agents can read ${[...exposed].join(", ")}, as expose_secrets allows.`,
    ...unheldLimits(
      reuse.pending.map(({ task }) => task),
      sandboxType,
      thisMachine(),
    ),
    paid.length > 0 &&
      `${counted(paid.length, "trial")} will use a model. ${
        estimate === undefined
          ? "No earlier trial shows what that costs."
          : `Earlier ones put the cost at about $${estimate.toFixed(2)}.`
      }${budget === undefined ? "" : ` The budget is $${budget}.`}`,
  ];
  const atStake = Math.min(
    estimate ?? (paid.length >= LARGE.trials ? LARGE.usd : 0),
    budget ?? Number.POSITIVE_INFINITY,
  );
  return { lines: lines.filter((line) => typeof line === "string"), large: atStake >= LARGE.usd };
}

function ageOf(time: string | undefined): string {
  return time === undefined ? "an unknown time" : duration((Date.now() - Date.parse(time)) / 1000);
}
