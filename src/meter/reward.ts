import type { TrialRecord } from "../record/record.ts";

type Rewards = TrialRecord["rewards"] | undefined;

/** Weights such as ten tenths add up to a little under 1, and more so in single precision. */
const ROUNDING = 1e-6;
/** A count of things that went wrong, of which 0 is the best. */
const FAULT_COUNT = /^(?!no_)(.+[_ -])?(errors|failures|failed|warnings|retries|violations|skipped)$/i;
const MAXIMUM = /(^|[_ -])(out_?of|max|maximum|possible)($|[_ -])|^total(_points|_score)?$/i;

/** A verifier's figures as one score, which is full at 1. Null where it gave none. */
export function scoreOf(rewards: Rewards): number | null {
  const scores = scoresIn(rewards).map(([, score]) => (Math.abs(score - 1) < ROUNDING ? 1 : score));
  return scores.length === 0 ? null : scores.reduce((sum, score) => sum + score) / scores.length;
}

/** Why the figures cannot be read as a score, if they cannot. */
export function unreadableReward(rewards: Rewards): string | undefined {
  const [name, value] = scoresIn(rewards).find(([name, value]) => name !== "reward" && isOverOne(value)) ?? [];
  if (name === undefined) return undefined;
  return `The verifier gave "${name}": ${value}, which is no score from 0 to 1, and no "reward". ${FIX}`;
}

/** What may make the score wrong, although it can be read. */
export function doubtsOfReward(rewards: Rewards): string[] {
  return scoresIn(rewards).flatMap(([name, value]) => {
    if (FAULT_COUNT.test(name))
      return `"${name}" was read as a score, of which 1 is the best. If it is a count: ${FIX}`;
    return isOverOne(value) ? `The reward is ${value}, and any from 1 up passes. If it is a count: ${FIX}` : [];
  });
}

const FIX = 'Have test.sh write a "reward" from 0 to 1 in reward.json. Other keys may stay beside it.';

/** `reward`; or `score`, where all beside it are counts and none is its maximum; or else every figure. */
function scoresIn(rewards: Rewards): [string, number][] {
  const all = Object.entries(rewards ?? {});
  const only = (key: string): [string, number][] => all.filter(([name]) => name === key);
  if (rewards?.reward !== undefined) return only("reward");
  const isCount = ([name, value]: [string, number]): boolean =>
    FAULT_COUNT.test(name) || (isOverOne(value) && !MAXIMUM.test(name));
  return rewards?.score !== undefined && all.every((entry) => entry[0] === "score" || isCount(entry))
    ? only("score")
    : all;
}

function isOverOne(value: number): boolean {
  return value > 1 + ROUNDING;
}
