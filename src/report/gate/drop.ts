import { sum } from "../../base/collections.ts";
import { counted } from "../../base/strings.ts";
import { list } from "../format.ts";
import type { Finding } from "../model.ts";
import { ALPHA } from "../statistics/basics.ts";
import { attemptsToSeeOneBreak, isAtMost, type Pair, pOfDrop, pOfTask, seesOneBreak } from "../statistics/exact.ts";
import type { Tally } from "../statistics/rate.ts";
import {
  type ArmTallies,
  failedTask,
  finding,
  type OpenTally,
  openAsFailures,
  openAsPasses,
  openTrials,
} from "./tallies.ts";

/** An arm, and what it must be no worse than: itself in an earlier run, or the baseline arm. */
export interface Match {
  ours: ArmTallies;
  theirs: ArmTallies;
  /** The other side, as in "passes less often than in ...". */
  where: string;
}

interface Shared {
  task: string;
  after: OpenTally;
  before: OpenTally;
}

/** Tests every match on its shared tasks. The matches share one risk of a false alarm. */
export function judgeDrops(matches: Match[]): Finding[] {
  return matches.flatMap((match) => judgeDrop(match, ALPHA / matches.length));
}

function judgeDrop(match: Match, alpha: number): Finding[] {
  const { ours, theirs, where } = match;
  const shared = [...ours.tasks].flatMap(([task, after]): Shared[] => {
    const before = theirs.tasks.get(task);
    return before ? [{ task, after, before }] : [];
  });
  const scored = shared.filter(({ after, before }) => after.scored > 0 && before.scored > 0);
  if (scored.length === 0) {
    return [finding("undecided", `${ours.name} shares no scored task with ${where}, so there is nothing to judge.`)];
  }
  if (isAtMost(pOfDrop(scored.map(pairOf)), alpha)) return [failure(match, scored)];

  const unscored = shared.filter(({ after }) => after.scored === 0).map(({ task }) => task);
  if (unscored.length > 0) return [finding("undecided", `${ours.name} has no scored trial of ${list(unscored)}.`)];
  const worst = shared.map(({ after, before }): Pair => [openAsFailures(after), openAsPasses(before)]);
  const open = (side: "after" | "before"): number => sum(shared.map((each) => each[side].open));
  const total = open("after") + open("before");
  if (total > 0 && isAtMost(pOfDrop(worst), alpha)) {
    const share = open("before") > 0 ? ` (${open("before")} of them in ${where})` : "";
    return [
      finding(
        "undecided",
        `${ours.name} may pass less often than in ${where}: it depends on ${openTrials(total)}${share}.`,
      ),
    ];
  }
  return seesOneBreak(worst, alpha) ? [] : [tooSmall(match, worst, alpha)];
}

function failure({ ours, where }: Match, scored: Shared[]): Finding {
  const rate = ({ passed, scored }: Tally): number => passed / scored;
  const fell = scored
    .filter(({ after, before }) => rate(after) < rate(before))
    .map((each) => ({ ...each, p: pOfTask(pairOf(each)) }))
    .sort((a, b) => a.p - b.p);
  const broke = fell.filter(({ p, after, before }) => isAtMost(p, ALPHA) || rate(before) - rate(after) === 1);
  const named = broke.length > 0 ? broke : fell;
  const total = (side: "after" | "before"): string =>
    `${sum(scored.map((each) => each[side].passed))}/${sum(scored.map((each) => each[side].scored))}`;
  const lesser = fell.length > named.length ? `, and ${fell.length - named.length} more fell by less` : "";
  const text =
    `${ours.name} does ${broke.length > 0 ? "far " : ""}worse than in ${where} ` +
    `on ${named.length} of ${counted(scored.length, "shared task")}${lesser}. In all, ${total("before")} → ${total("after")}.`;
  return finding(
    "failed",
    text,
    named.map(({ task, after, before }) => failedTask(ours, task, after, before)),
  );
}

function tooSmall({ ours, where }: Match, pairs: Pair[], alpha: number): Finding {
  const theirs = pairs.reduce((fewest, [, { scored }]) => Math.min(fewest, scored), Number.POSITIVE_INFINITY);
  const attempts = attemptsToSeeOneBreak(pairs.length, theirs, alpha);
  const both = attempts > theirs ? `, in ${where} too` : "";
  return finding(
    "note",
    `${ours.name} has too few attempts to show one broken task. It takes ${attempts} attempts at each (-k ${attempts})${both}.`,
  );
}

function pairOf({ after, before }: Shared): Pair {
  return [after, before];
}
