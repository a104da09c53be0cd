import { expect, test } from "vitest";
import { createAnswerReader } from "../../src/context/answer.ts";
import { createRetryWatch } from "../../src/context/retries.ts";
import { agentEnding } from "../../src/meter/agent-ending.ts";
import { withProviderFaults } from "../../src/meter/provider-faults.ts";

function errorOf(status, events, more = {}) {
  const reader = createAnswerReader();
  for (const event of events) reader.event(event);
  return reader.errorOf({ status, fault: null, complete: true, ...more });
}

const call = (second, error, more = {}) => ({
  ...{ at: 1000 * second, ms: 100, phase: "agent", status: 200, complete: true, tokens: null, acts: true, error },
  ...more,
});

/** How a step of 100 s ends, whose harness says nothing of any fault. */
function endingOf(calls, exception) {
  const agent_execution = { started_at: new Date(0).toISOString(), finished_at: new Date(100_000).toISOString() };
  const log = withProviderFaults({ log: {}, agent_execution }, calls);
  const exception_info = exception && { exception_type: exception, exception_message: "" };
  const { error, cause } = agentEnding({ log, exception_info, worked: Boolean(log.answered), defaultLimit: false });
  return error?.cause ?? cause;
}

const anthropic = (type, message) => ({ type: "error", error: { type, message } });
const failed = (code, message) => ({
  type: "response.failed",
  response: { status: "failed", error: { code, message } },
});
const google = (code, message) => ({ error: { code, message, status: "X" } });
const OUTAGE = { status: 503, message: "Gone" };

test.each([
  [
    "model key",
    400,
    [anthropic("invalid_request_error", "Your credit balance is too low to access the Anthropic API.")],
  ],
  ["model key", 429, [{ error: { code: "insufficient_quota", message: "You exceeded your current quota" } }]],
  ["model key", 400, [google(400, "API key not valid.")]],
  ["model key", 200, [{ error: { code: 402, message: "Insufficient credits" } }]],
  [
    "model provider",
    429,
    [google(429, "You exceeded your current quota, please check your plan and billing details.")],
  ],
  ["model provider", 200, [{ type: "message_start" }, anthropic("overloaded_error", "Overloaded")]],
  ["model provider", 200, [failed("server_error", "Oops")]],
  ["model provider", 200, [{ type: "error", code: "rate_limit_exceeded", message: "Slow down" }]],
  ["model provider", 200, [{ choices: [{ finish_reason: "error" }], usage: {} }]],
  ["model provider", 200, [{ choices: [{ error: { code: 502, message: "Upstream" } }] }]],
  ["model provider", 200, [{ choices: [{ delta: { content: "Half" } }] }]],
  ["model provider", 200, ["<html>Sign in to the network</html>"]],
  ["model provider", 200, []],
  ["model provider", 502, ["Bad gateway"]],
  ["context limit", 200, [failed("context_length_exceeded", "Too long")]],
  ["rejected request", 400, [anthropic("invalid_request_error", "max_tokens must be over thinking.budget_tokens")]],
  [undefined, 200, [{ type: "message_start" }, { type: "message_stop" }]],
  [undefined, 200, [{ choices: [{ delta: { content: '{"error": 1}' }, finish_reason: "stop" }], error: null }]],
  [undefined, 200, [{ type: "response.incomplete", response: { status: "incomplete", error: null } }]],
  [undefined, 200, [{ candidates: [{ finishReason: "STOP" }] }]],
  [undefined, 200, [{ promptFeedback: { blockReason: "SAFETY" } }]],
])("%s: a last answer of %i with %j", (cause, status, events) => {
  expect(endingOf([call(1), call(2, errorOf(status, events))])).toBe(cause);
});

test("a call that the harness hung up on is no fault, but one that broke off or never connected is", () => {
  expect(errorOf(200, [{ type: "message_start" }], { complete: false })).toBeUndefined();
  expect(errorOf(200, [{ type: "message_start" }], { complete: false, fault: "reset" }).message).toContain("broke off");
  expect(errorOf(null, [], { complete: false, fault: "dns" }).message).toContain("(dns)");
});

test("only a fault that ended the agent's own work is an error", () => {
  const [side, timeout] = [{ acts: false }, "AgentTimeoutError"];
  expect(endingOf([call(1, OUTAGE), call(2)])).toBeUndefined();
  expect(endingOf([call(1), call(2, OUTAGE, side)])).toBeUndefined();
  expect(endingOf([call(1), call(2, OUTAGE, { phase: "verifier" }), call(200, OUTAGE)])).toBeUndefined();
  expect(endingOf([call(1, OUTAGE), call(2, undefined, side)])).toBe("model provider");
  expect(endingOf([call(1), call(99, OUTAGE)], timeout)).toBe("time limit");
  expect(endingOf([call(1), call(2, OUTAGE, side), call(3, OUTAGE, side)], timeout)).toBe("time limit");
  expect(endingOf([call(1), call(2, OUTAGE)], timeout)).toBe("model provider");
  expect(endingOf([call(1), call(2, OUTAGE), call(3, undefined, { complete: false })], timeout)).toBe("time limit");
  expect(endingOf([call(1, undefined, { status: null, complete: false })], timeout)).toBe("model provider");
});

test("retries are stopped after a minute, later once work is paid for, and soon where waiting cannot help", () => {
  const stopsAt = (calls, lasting = false) => {
    const watch = createRetryWatch();
    return calls.find((each) => watch(each, lasting))?.at;
  };
  const every = (seconds, more) => Array.from({ length: 100 }, (_, index) => call(1 + seconds * index, OUTAGE, more));
  expect(stopsAt(every(10))).toBe(61_000);
  expect(stopsAt([call(0), ...every(10)])).toBe(241_000);
  expect(stopsAt(every(1))).toBe(40_000);
  expect(stopsAt(every(1), true)).toBe(4000);
  // Subagents that fail at once, a script's own calls, and a provider that fails now and then.
  expect(stopsAt(every(0), true)).toBeUndefined();
  expect(stopsAt([call(0), ...every(10, { acts: false })], true)).toBeUndefined();
  expect(stopsAt(every(10).map((each, index) => (index % 5 ? each : { ...each, error: undefined })))).toBeUndefined();
});
