import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { expect, test } from "vitest";
import { agentAt, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { tempProject } from "../support/project.ts";
import { listen } from "../support/server.ts";
import { taskFiles } from "../support/shop.ts";

const NO_CREDIT = "Your credit balance is too low to access the Anthropic API.";
const DOWN = "The model is down";
const IN_STREAM = [
  [/messages/, { type: "error", error: { type: "overloaded_error", message: DOWN } }],
  [/responses/, { type: "response.failed", response: { status: "failed", error: { code: "server_error", message: DOWN } } }],
  [/chat/, { error: { code: 502, message: DOWN }, choices: [{ index: 0, delta: {}, finish_reason: "error" }] }],
  [/Content/, { error: { code: 503, status: "UNAVAILABLE", message: DOWN } }],
];

test("no credit is the key's fault, an error inside a 200 is the provider's, and endless retries are stopped", async () => {
  const server = createServer(async (request, response) => {
    const text = await readBody(request);
    const json = { "content-type": "application/json", "retry-after-ms": "50" };
    const failure = (type, message) => JSON.stringify({ type: "error", error: { type, message } });
    if (text.includes("Case: credit")) return response.writeHead(400, json).end(failure("invalid_request_error", NO_CREDIT));
    if (text.includes("Case: endless")) return response.writeHead(529, json).end(failure("overloaded_error", DOWN));
    const event = IN_STREAM.find(([path]) => path.test(request.url))?.[1] ?? {};
    const lines = `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(lines);
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  const run = async (cases, agents) => {
    const tasks = cases.map((name) =>
      taskFiles(name, { apps: [], toml: `[agent]\ntimeout_sec = 900${NO_NETWORK}`, "instruction.md": `Case: ${name}` }),
    );
    const config = { connector: "none", tasks: ["tasks"], n_concurrent_trials: 8, agents };
    const project = tempProject(Object.assign({ "apps/.keep": "", "configs/study.yaml": JSON.stringify(config) }, ...tasks));
    const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local", "-r", "0"], withoutModelKeys());
    expect(project.records(), stderr).toHaveLength(cases.length * agents.length);
    return project.records();
  };
  const stubborn = agentAt(url, "claude-code", { env: { CLAUDE_CODE_MAX_RETRIES: "1000" } });
  const [records, [endless]] = await Promise.all([
    run(["credit", "stream"], Object.keys(MODELS).map((name) => agentAt(url, name))),
    run(["endless"], [stubborn]),
  ]);
  for (const { agent, task, error, limit, seconds } of records) {
    console.log(agent, task, seconds.agent, error?.message);
    const [cause, words] = task === "credit" ? ["model key", "credit balance"] : ["model provider", DOWN];
    const expected = { cause, message: expect.stringContaining(words), retryable: task === "stream" };
    expect.soft({ error, limit }, `${agent} ${task}`).toMatchObject({ error: expected, limit: null });
  }
  console.log(endless.seconds, endless.error);
  expect(endless.error).toMatchObject({ cause: "model provider", message: expect.stringMatching(/^Stopped after \d+ attempts/) });
});
