const DIR = "/logs/verifier";

/** Where a verifier leaves its reward, why that falls short, and why it could give none. */
export const VERDICT_FILES = {
  reward: `${DIR}/reward.txt`,
  reason: `${DIR}/reason.txt`,
  fault: `${DIR}/check-fault.json`,
};
