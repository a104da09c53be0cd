import type { StoredTrial } from "../../src/meter/record.ts";

/** A passed trial of which nothing else is known. */
export function trial(fields: Partial<StoredTrial> = {}): StoredTrial {
  const { arm = "mcp", outcome = "passed" } = fields;
  return {
    dir: "/nowhere",
    task: "task",
    arm,
    agent: "opencode",
    model: "model",
    connectors: { app: arm },
    identity: null,
    attempt: null,
    outcome,
    reward: outcome === "error" ? null : Number(outcome !== "failed"),
    rewards: null,
    error: outcome === "error" ? { cause: "probe", message: "The server did not answer.", retryable: true } : null,
    limit: null,
    warnings: [],
    started_at: null,
    finished_at: null,
    seconds: { setup: null, agent: null, verifier: null, total: null },
    usage: usage(null),
    evidence: "taps",
    apps: [],
    escapes: [],
    marked_guessable: false,
    agent_version: null,
    settings: {},
    ...fields,
  };
}

export function usage(cost_usd: number | null, fields = {}) {
  const unknown = { input_tokens: null, cached_tokens: null, output_tokens: null, turns: null };
  return { ...unknown, cost_usd, cost_estimated: false, ...fields };
}

const OUTCOMES = { P: "passed", F: "failed", X: "escaped", E: "error" };

/** An arm's trials from one word a task and one letter a trial: "PPF PE" is two tasks. A dash leaves a task out. */
export function arm(name: string, tasks: string, fields: Partial<StoredTrial> = {}): StoredTrial[] {
  return tasks
    .trim()
    .split(" ")
    .flatMap((word, task) =>
      [...word.replace("-", "")].map((letter) =>
        trial({ arm: name, task: `task-${task + 1}`, outcome: OUTCOMES[letter], ...fields }),
      ),
    );
}

/** Uniform numbers in (0, 1), the same for the same seed (Park and Miller's generator). */
export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
