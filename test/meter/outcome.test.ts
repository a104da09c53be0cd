import { describe, expect, test } from "vitest";
import { bash, trajectoryOf } from "../support/job.ts";
import { app, cliEvent, mcpEvent, meter, request } from "../support/meter.ts";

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
    [{ right: 1, tidy: 0 }, "failed", 0.5],
    [{ reward: 0.9999999999999999 }, "passed", 1],
    [{ right: Math.fround(0.99999994), tidy: 1 }, "passed", 1],
    [{ reward: 0.999 }, "failed", 0.999],
    [{ score: 1, judge_errors: 0 }, "passed", 1],
    [{ score: 0.5, tokens: 900 }, "failed", 0.5],
    [{ score: 1, style: 0 }, "failed", 0.5],
    [{ reward: 0, points: 3 }, "failed", 0],
  ])("%j is %s", async (rewards, outcome, reward) => {
    expect(await meter({ rewards })).toMatchObject({ outcome, reward, rewards, error: null });
  });

  test.each([
    [{ points: 3, out_of: 9 }, '"points": 3'],
    [{ score: 1, out_of: 9 }, '"out_of": 9'],
    [{ passed: 1, total: 9 }, '"total": 9'],
    [{ right: 2, tidy: 0 }, '"right": 2'],
  ])("%j holds a count, and is not guessed at", async (rewards, named) => {
    const error = { cause: "verifier", retryable: false, message: expect.stringContaining(named) };
    expect(await meter({ rewards })).toMatchObject({ outcome: "error", rewards, error });
  });

  test.each([
    [{ right: 1, judge_errors: 0 }, "failed", '"judge_errors" was read as a score'],
    [{ reward: 3 }, "passed", "The reward is 3"],
  ])("%j is %s, and questioned", async (rewards, outcome, words) => {
    expect(await meter({ rewards })).toMatchObject({ outcome, warnings: [expect.stringContaining(words)] });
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
    expect(await meter({ exception, reward: 0 })).toMatchObject({
      outcome: "failed",
      limit,
      cause: expect.stringContaining(limit),
    });
  });

  test("our own default time limit is an error, in the step that has it", async () => {
    const exception = "AgentTimeoutError";
    const error = { outcome: "error", cause: "default time limit", started: true, limit: null };
    expect(await meter({ exception }, { defaultLimitSteps: [""] })).toMatchObject(error);
    const steps = [{ exception }, {}];
    expect(await meter({ steps }, { defaultLimitSteps: ["step-1"] })).toMatchObject(error);
    expect(await meter({ steps }, { defaultLimitSteps: ["step-2"] })).toMatchObject({ outcome: "passed" });
  });

  test.each([
    ["ApiRateLimitError", "model provider", true],
    ["AgentAuthenticationError", "model key", false],
    ["ModelNotFoundError", "model provider", false],
    ["NonZeroAgentExitCodeError", "harness", true],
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
    expect(record.started).toBe(false);
  });

  test("so is one whose harness could not load the cell's skill", async () => {
    const line =
      "2027-01-01T00:00:00Z ERROR codex_core::session: failed to load skill /skills/hub-cli/SKILL.md: no name";
    const judge = (skills) => meter({ files: { "agent/codex.txt": line } }, { apps: [app("cli", { skills })] });
    expect(await judge(["hub-cli"])).toMatchObject({ outcome: "error", cause: "tools missing", started: false });
    expect((await judge(["other"])).outcome).toBe("passed");
  });
});

describe("a harness that dies", () => {
  const died = { exception: "NonZeroAgentExitCodeError", reward: 0 };

  test("before any sign of work had no fair start", async () => {
    expect(await meter(died)).toMatchObject({ outcome: "error", cause: "harness", started: false });
  });

  test.each([
    ["a turn", { trajectory: trajectoryOf([bash("kill $PPID")]) }, {}],
    ["its log", { files: { "agent/claude-code.txt": [{ type: "assistant" }] } }, {}],
    ["a call", { calls: [cliEvent("hub list")] }, { apps: [app("cli")] }],
    ["the removal of its logs", {}, { observed: { logsRemoved: true } }],
  ])("is judged by its reward where %s shows that the agent worked", async (_, trial, context) => {
    expect(await meter({ ...died, ...trial }, context)).toMatchObject({
      outcome: "failed",
      cause: "harness",
      started: true,
    });
    expect(await meter({ ...died, ...trial, reward: 1 }, context)).toMatchObject({ outcome: "passed", cause: null });
  });

  test.each(["ApiRateLimitError", "AgentAuthenticationError"])(
    "is no %s for what a tool printed",
    async (exception) => {
      const files = { "agent/opencode.txt": [{ type: "step_start", part: {} }] };
      expect(await meter({ ...died, exception, files })).toMatchObject({ outcome: "failed", cause: "harness" });
    },
  );
});

describe("the model's provider", () => {
  const answer = { type: "assistant" };
  const stop = (api_error_status, result = "No.") => ({ type: "result", is_error: true, api_error_status, result });
  const after = (lines, more) =>
    meter({ exception: "UnknownApiError", reward: 0, files: { "agent/claude-code.txt": lines }, ...more });

  test.each([
    ["a later request", [answer, stop(400)], { outcome: "failed", cause: "rejected request", started: true }],
    ["the same in older words", [answer, stop(null, "API Error: 400 too big")], { cause: "rejected request" }],
    ["the first request", [stop(400)], { outcome: "error", cause: "model provider", started: false }],
    ["an empty account", [answer, stop(400, "Credit balance is too low")], { outcome: "error", cause: "model key" }],
  ])("rejects %s", async (_, lines, expected) => {
    expect(await after(lines)).toMatchObject(expected);
  });

  test("that ends the work is an error whatever the reward and the exit code", async () => {
    const record = await after([answer, stop(529)], { reward: 1, exception: undefined });
    expect(record).toMatchObject({ outcome: "error", cause: "model provider", started: true });
  });

  test("that answers a retry is no fault", async () => {
    const retry = { type: "system", subtype: "api_retry", error_status: 529 };
    expect(await after([retry, retry, answer], { exception: undefined })).toMatchObject({
      outcome: "failed",
      cause: null,
    });
  });
});

describe("a verifier that times out", () => {
  const timedOut = { reward: null, exception: "VerifierTimeoutError" };
  const asked = (more) => [request({ phase: "verifier", host: "judge.test", app: null, ...more })];

  test("on what the agent left is a failure, also behind the agent's own timeout", async () => {
    expect(await meter({ ...timedOut, requests: asked() })).toMatchObject({
      outcome: "failed",
      cause: "verifier timeout",
    });
    const late = { reward: null, exception: "AgentTimeoutError", requests: [] };
    expect(await meter(late, { observed: { verifierTimedOut: true } })).toMatchObject({ outcome: "failed" });
  });

  test.each([
    ["waiting for its judge", asked({ ms: 900 })],
    ["after a request that failed", asked({ fault: "refused" })],
    ["with no gateway to tell why", undefined],
  ])("%s is an error", async (_, requests) => {
    expect(await meter({ ...timedOut, requests })).toMatchObject({ outcome: "error", cause: "verifier" });
  });
});

describe("a verifier that writes 0", () => {
  const printing = (...lines) => meter({ reward: 0, files: { "verifier/test-stdout.txt": lines } });
  const NO_PYTEST = "ERROR: No matching distribution found for pytest==8.4.1";

  test.each([
    NO_PYTEST,
    "/tests/test.sh: line 7: pytest: command not found",
    "/tests/test.sh: 7: uvx: not found",
    "/usr/bin/python3: No module named pytest",
    "error: Failed to fetch: `https://index.test/simple/pytest/`",
    "ERROR: file or directory not found: /tests/test_outputs.py",
  ])("never ran its tests, after %j", async (line) => {
    expect((await printing("Installing", line)).error).toMatchObject({
      cause: "verifier",
      message: expect.stringContaining(line),
    });
  });

  test.each([
    [NO_PYTEST, "1 failed, 2 passed in 0.03s"],
    ["ERROR: No matching distribution found for what-the-agent-asked-for"],
    ["/app/run.sh: line 1: python: command not found"],
  ])("has judged the agent, after %j", async (...lines) => {
    expect((await printing(...lines)).outcome).toBe("failed");
  });

  test("in silence is questioned if it could not reach a host", async () => {
    const requests = [request({ phase: "verifier", host: "index.test", app: null, status: null, fault: "blocked" })];
    expect((await meter({ reward: 0, requests })).warnings).toEqual([expect.stringContaining("index.test")]);
  });
});

describe("a full reward with no call", () => {
  const context = { model: "a/b", apps: [app("mcp")] };

  test.each(["mcp", "cli", "mcpc"])("is no pass for %s", async (kind) => {
    const record = await meter({ calls: [] }, { ...context, apps: [app(kind)] });
    expect(record).toMatchObject({ outcome: "escaped", cause: "no call", reward: 1 });
  });

  test.each([
    ["the arm none", { calls: [] }, { apps: [app("none")] }],
    ["allow_escapes", { calls: [] }, { allowEscapes: true }],
    ["a task with no apps", { calls: [] }, { apps: [] }],
    ["a guessable task", { calls: [] }, { guessable: true }],
    ["a reference solution", { calls: [] }, { label: { agent: "oracle", model: "a/b" } }],
    ["unknown calls", {}, {}],
    ["an API with no gateway", { calls: [] }, { apps: [app("cli", { cellCommands: [] })] }],
    [
      "a failed call to one of two apps",
      { calls: [mcpEvent("get", { failed: true })] },
      { apps: [app("mcp"), app("cli", { name: "wiki" })] },
    ],
  ])("is a pass with %s", async (_, trial, more) => {
    expect(await meter(trial, { ...context, ...more })).toMatchObject({ outcome: "passed", cause: null });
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
  const stream = { host: "mcp.hub.test", status: null, ms: 60_000 };
  test.each([
    ["never answered", [refused, { status: 504 }], "app 5xx"],
    ["went away", [{}, { status: 403 }, refused], "app no answer"],
    ["ended on a 503", [{}, { status: 503 }], "app 5xx"],
    ["came back", [{}, refused, {}], "app no answer"],
    ["hung", [{ ...stream, method: "POST" }], "app no answer"],
    ["limited the rate", [{ status: 429 }], "app rate limit"],
    ["wanted payment", [{ status: 402 }], "app quota"],
    ["refused a token that a script made", [{ status: 401, no_token: true }], "bad token"],
    ["asked for the token, and got it", [{ status: 401, no_token: true }, {}], null],
    ["found nothing", [{ status: 404 }], null],
    ["turned an escape away", [{ status: 503, escape: "unaccounted" }], null],
    ["was cut off by the agent's end", [{ status: null, method: "POST" }], null],
    ["was never asked", [], null],
  ])("where it %s, leaves the outcome to the reward", async (_, made, cause) => {
    for (const kind of ["mcp", "cli", "mcpc"]) {
      const judge = (reward) => meter({ reward, requests: made.map(request) }, { apps: [app(kind)] });
      const warnings = cause ? [expect.stringContaining("While the agent worked")] : [];
      expect(await judge(0)).toMatchObject({ outcome: "failed", cause, started: true, warnings });
      expect(await judge(1)).toMatchObject({ outcome: "passed", cause: null, warnings: [] });
    }
  });

  test("is not blamed for a stream that an MCP client held open", async () => {
    const requests = [request(stream), request({ ...stream, status: 200, fault: "reset" })];
    expect((await meter({ reward: 0, requests }, { apps: [app("mcp")] })).cause).toBeNull();
  });

  test("shows as a failed call where it is a local server", async () => {
    const calls = [mcpEvent("get"), mcpEvent("get", { at: 2000, failed: true })];
    expect((await meter({ reward: 0, calls }, { apps: [app("mcp")] })).cause).toBe("failed call");
  });
});

describe("a client that refuses the gateway's certificate", () => {
  const refusal = request({ method: "HANDSHAKE", status: null, fault: "tls" });
  const calls = [cliEvent("hub list", { code: 60 })];
  const judge = (trial) => meter(trial, { apps: [app("cli")] });

  test.each([0, 1])("is an error with a reward of %d, where it is the connector's", async (reward) => {
    const record = await judge({ reward, calls, requests: [refusal] });
    expect(record).toMatchObject({ outcome: "error", error: { cause: "certificate", app: "hub" } });
  });

  test.each([
    ["is the agent's own", [{ ...refusal, at: 9000 }]],
    ["then gets through", [refusal, request({ at: 2000 })]],
  ])("excuses nothing where it %s", async (_, requests) => {
    expect((await judge({ reward: 0, calls, requests })).outcome).toBe("failed");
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
