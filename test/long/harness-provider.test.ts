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
  [
    /responses/,
    { type: "response.failed", response: { status: "failed", error: { code: "server_error", message: DOWN } } },
  ],
  [/chat/, { error: { code: 502, message: DOWN }, choices: [{ index: 0, delta: {}, finish_reason: "error" }] }],
  [/Content/, { error: { code: 503, status: "UNAVAILABLE", message: DOWN } }],
];

test("no credit is the key's fault, an error inside a 200 is the provider's, and endless retries are stopped", async () => {
  const server = createServer(async (request, response) => {
    const text = await readBody(request);
    if (text.includes("Case: credit")) {
      const body = { type: "error", error: { type: "invalid_request_error", message: NO_CREDIT } };
      return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify(body));
    }
    const event = IN_STREAM.find(([path]) => path.test(request.url))?.[1] ?? {};
    const lines = `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(lines);
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  const toml = `[agent]\ntimeout_sec = 900${NO_NETWORK}`;
  const tasks = ["credit", "stream"].map((name) =>
    taskFiles(name, { apps: [], toml, "instruction.md": `Case: ${name}` }),
  );
  const agents = Object.keys(MODELS).map((name) => agentAt(url, name));
  const config = { connector: "none", tasks: ["tasks"], n_concurrent_trials: 8, agents };
  const project = tempProject(
    Object.assign({ "apps/.keep": "", "configs/study.yaml": JSON.stringify(config) }, ...tasks),
  );
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());
  const records = project.records();
  expect(records, stderr).toHaveLength(2 * agents.length);
  for (const { agent, task, error, limit } of records) {
    const [cause, words] = task === "credit" ? ["model key", "credit balance"] : ["model provider", DOWN];
    const expected = { cause, message: expect.stringContaining(words), retryable: task === "stream" };
    expect.soft({ error, limit }, `${agent} ${task}`).toMatchObject({ error: expected, limit: null });
  }
  // The others give up by themselves.
  const { error } = records.find(({ agent, task }) => agent === "opencode" && task === "stream");
  expect(error.message).toMatch(/^Stopped after \d+ attempts/);
});
