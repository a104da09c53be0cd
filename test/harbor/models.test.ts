import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { endingOf } from "../../src/meter/exceptions.ts";
import { readTranscript } from "../../src/meter/transcript.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { writeTrial } from "../support/job.ts";
import { app, counts, meterDir } from "../support/meter.ts";

// Each harness, in two model calls of 1,000 input tokens: a tool that works, the same failing, and a failing command.
const at = (second) => `2026-01-01T00:00:0${second}.000Z`;
const command = "cd /app && wiki page list";

function claudeLogs() {
  const usage = { input_tokens: 100, cache_read_input_tokens: 600, cache_creation_input_tokens: 300, output_tokens: 9 };
  const call = (message, id, name, input, is_error, isSidechain = false) => [
    {
      type: "assistant",
      isSidechain,
      message: { id: message, role: "assistant", usage, content: [{ type: "tool_use", id, name, input }] },
    },
    {
      type: "user",
      isSidechain,
      message: {
        content: [{ type: "tool_result", tool_use_id: id, content: is_error ? "no such" : "found", is_error }],
      },
    },
  ];
  const events = [
    ...call("m1", "a", "mcp__my-hub__get_ticket", {}, false),
    ...call("m1", "b", "mcp__my-hub__get_ticket", {}, true),
    ...call("m2", "c", "Bash", { command }, true, true),
  ];
  return {
    "agent/sessions/projects/app/s.jsonl": events.map((event, index) => ({ ...event, timestamp: at(index) })),
    "agent/claude-code.txt": [{ type: "result", subtype: "success", total_cost_usd: 0.5 }],
  };
}

function codexLogs(withStream) {
  const tokens = (calls) => ({
    input_tokens: 1000 * calls,
    cached_input_tokens: 600 * calls,
    output_tokens: 9 * calls,
  });
  const exec = (turn, input, output) => [
    { type: "response_item", payload: { type: "custom_tool_call", call_id: `c${turn}`, name: "exec", input } },
    { type: "response_item", payload: { type: "custom_tool_call_output", call_id: `c${turn}`, output } },
    {
      type: "event_msg",
      payload: { type: "token_count", info: { last_token_usage: tokens(1), total_token_usage: tokens(turn) } },
    },
  ];
  const item = (item) => ({ type: "item.completed", item });
  const tool = { type: "mcp_tool_call", server: "my-hub", tool: "get_ticket", arguments: {} };
  return {
    "agent/sessions/2026/01/01/rollout.jsonl": [
      ...exec(1, "await tools.mcp__my_hub__get_ticket({}); await tools.mcp__my_hub__get_ticket({});", "found"),
      ...exec(2, `text(await tools.exec_command({cmd: ${JSON.stringify(command)}}))`, "no such"),
    ].map((event, index) => ({ ...event, timestamp: at(index) })),
    ...(withStream && {
      "agent/codex.txt": [
        item({ ...tool, status: "completed", result: { content: [{ type: "text", text: "found" }] }, error: null }),
        item({ ...tool, status: "failed", result: null, error: { message: "no such" } }),
        item({ type: "command_execution", command: `/bin/bash -lc '${command}'`, status: "failed", exit_code: 1 }),
      ],
    }),
  };
}

function opencodeLogs() {
  const tokens = { input: 100, output: 9, cache: { read: 600, write: 300 } };
  const turn = (...parts) => [
    { type: "step_start" },
    ...parts.map((part) => ({ type: "tool_use", part: { type: "tool", ...part } })),
    { type: "step_finish", part: { tokens, cost: 0.25 } },
  ];
  const tool = "my-hub_get_ticket";
  return {
    "agent/opencode.txt": [
      ...turn({ tool, callID: "a", state: { output: "found" } }, { tool, callID: "b", state: { error: "no such" } }),
      ...turn({ tool: "bash", callID: "c", state: { input: { command }, output: "", metadata: { exit: 1 } } }),
    ],
  };
}

const root = mkdtempSync(join(tmpdir(), "ce-test-"));
const apps = [app("mcp", { servers: ["my-hub"] }), app("cli", { name: "wiki" })];
let policies = [];

beforeAll(async () => {
  const dirs = [
    ["claude-code", "claude-code", claudeLogs()],
    ["codex", "codex", codexLogs(true)],
    ["codex-alone", "codex", codexLogs(false)],
    ["opencode", "opencode", opencodeLogs()],
  ].map(([name, agent, files]) => writeTrial(join(root, name), { agent, model: "openai/gpt-5", files }));
  const { python } = await installHarbor({ say: () => {} });
  const env = { LITELLM_LOCAL_MODEL_COST_MAP: "True", HARBOR_TELEMETRY: "0" };
  const { stdout } = await execa(python, [packagePath("test/harbor/convert.py"), ...dirs], { env, lines: true });
  policies = stdout.map((line) => line.split(" "));
});
afterAll(() => rmSync(root, { recursive: true }));

test.each(["claude-code", "codex", "opencode"])("the same work by %s gives the same figures", async (harness) => {
  const record = await meterDir(join(root, harness), { apps });
  expect([counts(record), counts(record, 1)]).toEqual([{ get_ticket: [2, 1] }, { "wiki page list": [1, 1] }]);
  expect(record.usage).toMatchObject({ input_tokens: 2000, cached_tokens: 1200, output_tokens: 18, turns: 2 });
  expect(record.usage).toMatchObject(harness === "codex" ? { cost_estimated: true } : { cost_usd: 0.5 });
  expect(record).toMatchObject({ outcome: "passed", escapes: [] });
});

test("codex's calls are found in its JavaScript where its stream is missing", async () => {
  const record = await meterDir(join(root, "codex-alone"), { apps });
  expect([counts(record), counts(record, 1)]).toEqual([{ get_ticket: [2, 0] }, { "wiki page list": [1, 0] }]);
});

test("opencode's transcript has the text of its errors", async () => {
  const { turns } = await readTranscript(join(root, "opencode"));
  expect(turns[0].calls[1]).toMatchObject({ output: "no such", failed: true });
});

test("every exception that Harbor knows is put down to the same party", () => {
  const parties = {
    agent_exhausted_budget: /limit/,
    agent_refused_task: /limit/,
    model_provider_failed: /model/,
    verifier_failed: /reward|verifier/,
    cancelled: /interrupted/,
  };
  expect(policies.length).toBeGreaterThan(40);
  for (const [type, cause] of policies) {
    const ending = endingOf(type);
    expect(ending.cause ?? ending.type, type).toMatch(parties[cause] ?? /sandbox|harness/);
  }
});
