import { expect, test } from "vitest";
import { meter } from "../support/meter.ts";

// The lines have the shapes that the pinned harnesses write.
const claudeRetry = (error_status) => ({ type: "system", subtype: "api_retry", error_status, error: "server_error" });
const codexRetry = { type: "error", message: "Reconnecting... 1/5 (unexpected status 429 Too Many Requests)" };
const opencodeLine = (rest) => `timestamp=2027-01-01T00:00:00.000Z level=INFO run=1 message=${rest}`;
const opencodeRetry = opencodeLine('"stream error" small=false error.error="AI_APICallError: Gone"');
const geminiRetry = (status) => [
  `Attempt 1 failed with status ${status}. Retrying with backoff... _ApiError: {"error":{"message":"Gone"}}`,
  "    at throwErrorIfNotOK (file:///chunk.js:1:1) {",
  `  status: ${status}`,
  "}",
];
const OPENCODE_LOG = "opencode/xdg-data/opencode/log/opencode.log";

const timedOut = (file, lines) =>
  meter({ reward: 0, exception: "AgentTimeoutError", files: { [`agent/${file}`]: lines } });

test.each([
  ["claude-code.txt", [claudeRetry(401), claudeRetry(401)], "model key"],
  ["claude-code.txt", [claudeRetry(null), claudeRetry(529)], "model provider"],
  ["codex.txt", [codexRetry, codexRetry], "model provider"],
  ["gemini-cli.txt", [...geminiRetry(503), ...geminiRetry(429)], "model provider"],
  [OPENCODE_LOG, [opencodeRetry, opencodeLine("stream small=false"), opencodeRetry], "model provider"],
])("a timeout while the model keeps failing is an error: %s %#", async (file, lines, cause) => {
  expect(await timedOut(file, lines)).toMatchObject({ outcome: "error", limit: null, error: { cause } });
});

test.each([
  ["claude-code.txt", [claudeRetry(529)]],
  ["claude-code.txt", [claudeRetry(529), claudeRetry(529), { type: "assistant" }]],
  ["codex.txt", [codexRetry, codexRetry, { type: "item.started", item: { type: "command_execution" } }]],
  ["gemini-cli.txt", [...geminiRetry(503), ...geminiRetry(503), { type: "tool_use" }]],
  [OPENCODE_LOG, [opencodeRetry, opencodeRetry, opencodeLine("evaluated permission=bash")]],
])("a timeout after the model came back, or at its first hiccup, is the agent's: %s %#", async (file, lines) => {
  expect(await timedOut(file, lines)).toMatchObject({ outcome: "failed", limit: "time" });
});

test.each([
  [402, "model key", false],
  [404, "model provider", false],
  [429, "model provider", true],
])("a harness that stops on a %d is an error of the %s", async (statusCode, cause, retryable) => {
  const event = { type: "error", error: { name: "APIError", data: { message: "No.", statusCode } } };
  const record = await meter({ exception: "NonZeroAgentExitCodeError", files: { "agent/opencode.txt": [event] } });
  expect(record.error).toMatchObject({ cause, retryable });
});
