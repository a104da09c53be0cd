import { describe, expect, test } from "vitest";
import { bash, trajectoryOf } from "../support/job.ts";
import { app, meter, request } from "../support/meter.ts";

const checkFault = (cause) => ({ "verifier/check-fault.json": { cause, message: "why" } });
const noReward = { reward: null, exception: "RewardFileNotFoundError" };
const traceback = (raised) => ({
  "verifier/test-stdout.txt": [
    "  + Exception Group Traceback (most recent call last):",
    '    |   File "/lib/rewardkit/reward.py", line 99, in _eval_criterion',
    "    |     raw = fn(workspace)",
    `    | ${raised}`,
  ],
});

describe("rewards", () => {
  test.each([
    [{ reward: 1 }, "passed", 1],
    [{ reward: 0.5 }, "failed", 0.5],
    [{ reward: 1, style: 0 }, "passed", 1],
    [{ right: 1, tidy: 1 }, "passed", 1],
    [{ right: 2, tidy: 0 }, "failed", 0.5],
  ])("%j is %s", async (rewards, outcome, reward) => {
    expect(await meter({ rewards })).toMatchObject({ outcome, reward, rewards, error: null });
  });

  test("a solution that exits non-zero is judged by its reward", async () => {
    const record = await meter({ files: { "agent/exit-code.txt": "3" } });
    expect(record).toMatchObject({ outcome: "passed", warnings: ["The solution exited with code 3."] });
  });
});

describe("exceptions", () => {
  test.each([
    ["AgentTimeoutError", "time"],
    ["ContextWindowExceededError", "context"],
    ["OutputTokenExceededError", "output"],
    ["AgentSafetyRefusalError", "refusal"],
  ])("after %s the reward decides", async (exception, limit) => {
    expect(await meter({ exception })).toMatchObject({ outcome: "passed", limit });
    expect(await meter({ exception, reward: 0 })).toMatchObject({ outcome: "failed", limit });
  });

  test.each([
    ["ApiRateLimitError", "model provider", true],
    ["AgentAuthenticationError", "model key", false],
    ["ModelNotFoundError", "model provider", false],
    ["NonZeroAgentExitCodeError", "harness", true],
    ["VerifierTimeoutError", "verifier", false],
    ["CancelledError", "interrupted", true],
    ["SomeProvidersOwnError", "sandbox", true],
  ])("%s is an error even with a full reward", async (exception, cause, retryable) => {
    expect(await meter({ exception })).toMatchObject({ outcome: "error", reward: null, error: { cause, retryable } });
  });

  test.each([
    ["claude-code", { type: "result", subtype: "error_max_turns", is_error: true }, "turns"],
    ["claude-code", { type: "result", subtype: "error_max_budget_usd", is_error: true }, "budget"],
    ["claude-code", { type: "result", subtype: "success", is_error: true, result: "Prompt is too long" }, "context"],
    ["claude-code", { type: "result", is_error: true, result: "Autocompact is thrashing: the context" }, "context"],
    ["claude-code", { type: "result", is_error: true, result: "Request too large (max 32MB)." }, "context"],
    [
      "codex",
      { type: "turn.failed", error: { message: "Codex ran out of room in the model's context window." } },
      "context",
    ],
    ["opencode", { type: "error", error: { name: "ContextOverflowError", data: { message: "big" } } }, "context"],
  ])("%s exiting on %j has failed, and is no error", async (harness, event, limit) => {
    const files = { [`agent/${harness}.txt`]: ["starting", event] };
    const record = await meter({ exception: "NonZeroAgentExitCodeError", reward: 0, files });
    expect(record).toMatchObject({ outcome: "failed", limit });
  });

  test("an overflow before any turn says that the context may be too small", async () => {
    const overflow = (steps) =>
      meter({ exception: "ContextWindowExceededError", reward: 0, trajectory: trajectoryOf(steps) });
    expect((await overflow([])).warnings).toEqual([expect.stringContaining("first request")]);
    expect((await overflow([bash("ls")])).warnings).toEqual([]);
  });

  test("an overflow is a failure even where Harbor took a tool's words for a refused key", async () => {
    const files = { "agent/opencode.txt": [{ type: "error", error: { name: "ContextOverflowError" } }] };
    const record = await meter({ exception: "AgentAuthenticationError", reward: 0, files });
    expect(record).toMatchObject({ outcome: "failed", limit: "context" });
  });

  test("a fault of our own scripts wins", async () => {
    const fault = { cause: "probe", message: "no answer", retryable: true };
    expect((await meter({ exception: "RuntimeError" }, { fault })).error).toEqual(fault);
  });

  test("a harness's crash is reported as that, although it left the agent without tools", async () => {
    const fault = { cause: "tools missing", message: "never listed", retryable: true };
    expect((await meter({ exception: "NonZeroAgentExitCodeError" }, { fault })).error.cause).toBe("harness");
  });

  test("an agent that never got its tools is an error", async () => {
    const init = { type: "system", subtype: "init", mcp_servers: [{ name: "hub", status: "failed" }] };
    const record = await meter({ reward: 0, files: { "agent/claude-code.txt": [init] } }, { apps: [app("mcp")] });
    expect(record.error).toMatchObject({ cause: "tools missing", app: "hub" });
  });
});

describe("a verifier that gives no reward", () => {
  test.each([
    ["a check that raised on the answer", { ...noReward, files: checkFault("answer") }],
    ["the same after a timeout", { reward: null, exception: "AgentTimeoutError", files: checkFault("answer") }],
    ["a criterion's traceback", { ...noReward, files: traceback("FileNotFoundError: /app/answer.txt") }],
    ["a criterion's 404", { ...noReward, files: traceback("urllib.error.HTTPError: HTTP Error 404: Not Found") }],
  ])("is a failure for %s", async (_, trial) => {
    expect(await meter(trial)).toMatchObject({ outcome: "failed", reward: 0, error: null });
  });

  test.each([
    ["no explanation", noReward, false],
    ["a check that cannot start", { ...noReward, files: checkFault("cannot-start") }, false],
    ["an unreachable judge", { ...noReward, files: checkFault("unreachable") }, true],
    ["an unreachable judge that test.sh scored 0", { reward: 0, files: checkFault("unreachable") }, true],
    ["a criterion that cannot connect", { ...noReward, files: traceback("urllib.error.URLError: <refused>") }, true],
  ])("is an error for %s", async (_, trial, retryable) => {
    expect(await meter(trial)).toMatchObject({ outcome: "error", error: { cause: "verifier", retryable } });
  });
});

describe("an app that does not answer", () => {
  const outcomeWith = (reward, more) => meter({ reward, requests: [request(more)] }, { apps: [app("cli")] });

  test("makes a short reward an error when it is the verifier that asks", async () => {
    expect((await outcomeWith(0, { phase: "verifier", status: 429 })).outcome).toBe("error");
    expect((await outcomeWith(0, { phase: "verifier", status: null, fault: "timeout" })).outcome).toBe("error");
    expect((await outcomeWith(1, { phase: "verifier", status: 429 })).outcome).toBe("passed");
  });

  test("can be retried where a 403 is a rate limit", async () => {
    const { error } = await outcomeWith(0, { phase: "verifier", status: 403, rate_limited: true });
    expect(error).toMatchObject({ cause: "app rate limit", retryable: true, app: "hub" });
  });

  test("leaves a failure alone where the verifier finds nothing of what the agent should have made", async () => {
    expect((await outcomeWith(0, { phase: "verifier", status: 404 })).outcome).toBe("failed");
  });

  const refused = { status: null, fault: "refused" };
  test.each([
    ["never answered", [refused, { status: 504 }], "error"],
    ["went away", [{}, { status: 403 }, refused], "error"],
    ["ended on a 503", [{}, { status: 503 }], "error"],
    ["came back", [{}, refused, {}], "failed"],
    ["timed out on one request", [{}, { status: 504 }], "failed"],
    ["has no such host", [{}, { host: "made-up.hub.test", status: null, fault: "dns" }], "failed"],
    ["was never asked", [], "failed"],
  ])("where it %s, gives the agent's short reward its due", async (_, requests, outcome) => {
    const record = await meter({ reward: 0, requests: requests.map(request) }, { apps: [app("cli")] });
    expect(record).toMatchObject({ outcome, error: outcome === "error" ? { cause: "app server", app: "hub" } : null });
  });

  test("is only a warning if it turns the agent away", async () => {
    const record = await outcomeWith(0, { status: 429 });
    expect(record).toMatchObject({ outcome: "failed", warnings: [expect.stringContaining("While the agent worked")] });
  });
});

describe("steps", () => {
  test("an error in any step is seen", async () => {
    const record = await meter({ steps: [{}, { exception: "ApiOverloadedError" }, {}] });
    expect(record.error.cause).toBe("model provider");
  });

  test("a step without a reward is no pass, though Harbor's mean leaves it out", async () => {
    const files = { "steps/step-2/verifier/check-fault.json": { cause: "answer", message: "" } };
    expect(await meter({ steps: [{}, noReward], files })).toMatchObject({ outcome: "failed", reward: 0.5 });
  });

  test("a trial that min_reward stopped early is no pass", async () => {
    const record = await meter({ steps: [{}], files: { "trial.log": "Starting step 1/4: step-1" } });
    expect(record).toMatchObject({ outcome: "failed", reward: 0.25 });
  });

  test("usage and time add up", async () => {
    const step = { input_tokens: 10, cost_usd: 0.5, seconds: 4 };
    expect(await meter({ steps: [step, step] })).toMatchObject({
      outcome: "passed",
      usage: { input_tokens: 20, cost_usd: 1 },
      seconds: { setup: 2, agent: 8, verifier: 2 },
    });
  });
});
