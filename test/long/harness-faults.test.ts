import { expect, test } from "vitest";
import { agentAt, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";

const OVERFLOW = {
  type: "invalid_request_error",
  code: "context_length_exceeded",
  message: "prompt is too long: 250000 tokens > 200000 maximum",
};
const GOOGLES_OVERFLOW = {
  message: "The input token count (1250000) exceeds the maximum number of tokens allowed (1048576).",
};

test("on a local server, a bad key and an outage are errors, and an overflow is scored by its reward", async () => {
  const neighbour = await scriptedModel(function* () {});
  const overflowed = new Set();
  const model = await scriptedModel(function* ({ text, url, body }) {
    if (text.includes("Case: key"))
      yield { status: 401, error: { type: "authentication_error", message: "Wrong key" } };
    if (text.includes("Case: outage")) yield { status: 503, error: { type: "api_error", message: "Gone for now" } };
    const visit = `curl -s --noproxy '' -d '{"messages":[]}' ${neighbour.url}/chat/completions`;
    // Once it has overflowed, so does each attempt to compact the context.
    if (!overflowed.has(url)) yield { shell: `${visit}; echo 42 > /app/answer.txt` };
    overflowed.add(url);
    yield { status: 400, error: body.contents ? GOOGLES_OVERFLOW : OVERFLOW };
  });
  const agents = [
    agentAt(model.url, "claude-code", {
      model_name: "openrouter/deepseek/deepseek-v4-flash",
      env: { OPENROUTER_API_KEY: "x" },
    }),
    agentAt(model.url, "codex", { model_name: "ollama/qwen3" }),
    agentAt(model.url, "gemini-cli"),
    agentAt(model.url, "opencode", { model_name: "ollama/qwen3", model_api_key_name: "LOCAL_KEY" }),
  ];
  // Three of the harnesses retry for longer than this.
  const tasks = Object.entries({ key: 120, outage: 120, overflow: 600 }).map(([name, seconds]) =>
    taskFiles(name, {
      apps: [],
      toml: `[agent]\ntimeout_sec = ${seconds}${NO_NETWORK}`,
      "instruction.md": `Case: ${name}`,
    }),
  );
  const config = { connector: "none", tasks: ["tasks"], n_concurrent_trials: 6, agents };
  const project = tempProject(
    Object.assign({ "apps/.keep": "", "configs/study.yaml": JSON.stringify(config) }, ...tasks),
  );
  const env = withoutModelKeys({ LOCAL_KEY: "ollama", OPENAI_API_KEY: "sk-for-another-provider-9f3K" });
  const { exitCode, stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], env);

  const records = project.records();
  expect(records, stderr).toHaveLength(3 * agents.length);
  const expected = {
    key: { outcome: "error", error: { cause: "model key", retryable: false } },
    outage: { outcome: "error", error: { cause: "model provider", retryable: true } },
    overflow: { outcome: "passed", limit: "context", usage: { input_tokens: 1000, output_tokens: 20, turns: 1 } },
  };
  for (const record of records) expect.soft(record, `${record.agent}: ${stderr}`).toMatchObject(expected[record.task]);
  // claude-code prices a model that it does not know as one of Anthropic's.
  const { usage } = records.find(({ agent, task }) => agent === "claude-code" && task === "overflow");
  expect.soft(usage.cost_estimated).toBe(true);
  expect.soft(usage.cost_usd).toBeLessThan(0.001);
  expect.soft([...new Set(model.requests.map(({ key }) => key))].sort()).toEqual(["no-key-needed", "ollama", "x"]);
  // Keys this short are left alone, and so are the words that hold them.
  const results = project.glob("jobs/*/*/*/result.json").map(project.read).join("");
  expect.soft(results).toContain("ollama/qwen3");
  expect.soft(results).not.toContain("REDACTED");
  // The model's port on this machine is open, and no other.
  expect.soft(neighbour.requests).toEqual([]);
  expect(exitCode).toBe(3);
});
