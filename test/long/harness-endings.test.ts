import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadTrials } from "../../src/meter/load.ts";
import { agentAt, MODEL_KEY, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const TOO_LARGE = {
  type: "invalid_request_error",
  message: "image exceeds 5 MB maximum",
};

// It has one resource. In the task "broken" it answers only the probe.
const SERVER = `
const fs = require("node:fs");
if (fs.existsSync("/tmp/broken") && fs.existsSync("/tmp/probed")) process.exit(1);
fs.writeFileSync("/tmp/probed", "");
const serverInfo = { name: "shop", version: "1" };
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {}, resources: {} }, serverInfo },
  "tools/list": { tools: [{ name: "ping", description: "ping", inputSchema: { type: "object", properties: {} } }] },
  "resources/list": { resources: [{ uri: "shop://price", name: "price" }] },
  "resources/read": { contents: [{ uri: "shop://price", text: "42" }] },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`;

function* script({ text }) {
  if (text.includes("Case: broken")) return "I have no tools.";
  // Harbor takes these words in a dead harness's output for the provider's.
  yield { shell: "echo Not logged in, rate limit" };
  if (text.includes("Case: killed")) yield { shell: "kill -KILL $PPID" };
  yield { mcp: "my-shop", read: "shop://price" };
  yield { shell: "echo 42 > /app/answer.txt" };
  yield { status: 400, error: TOO_LARGE };
}

const EXPECTED = {
  broken: { outcome: "error", cause: "tools missing", started: false },
  killed: { outcome: "failed", cause: "harness", started: true },
  rejected: {
    outcome: "passed",
    warnings: [expect.stringContaining("provider rejected a request")],
    apps: [{ tools: [{ name: "resources/read", calls: 1 }] }],
  },
};

test("a dead harness and a rejected request are judged by their reward, in our run and in another tool's", async () => {
  const model = await scriptedModel(script);
  const names = Object.keys(MODELS);
  const server = { name: "my-shop", transport: "stdio", command: "node", args: ["/tmp/server.cjs"] };
  const tasks = Object.keys(EXPECTED).map((name) =>
    taskFiles(name, {
      toml: NO_NETWORK,
      "instruction.md": `Case: ${name}`,
      "setup.sh": `#!/bin/bash\ntouch /tmp/${name}\n`,
    }),
  );
  const agents = names.map((name) => agentAt(model.url, name));
  // With a TLS setting of its own, an agent's requests are not read. It then runs on without its tools, as in another tool.
  const unread = agents.map((agent) => ({ ...agent, env: { NODE_TLS_REJECT_UNAUTHORIZED: "1" } }));
  const config = (more) => JSON.stringify({ connector: "mcp", n_concurrent_trials: 4, ...more });
  const project = tempProject({
    ...Object.assign({}, ...tasks),
    ...cellFiles("shop", "mcp", JSON.stringify({ mcp_servers: [server] }), {
      "setup.sh": `#!/bin/bash\ncat > /tmp/server.cjs <<'END'\n${SERVER}\nEND\n`,
    }),
    "configs/study.yaml": config({ tasks: ["tasks/killed", "tasks/rejected"], agents }),
    "configs/unread.yaml": config({ tasks: ["tasks/broken"], agents: unread }),
  });
  const env = withoutModelKeys(Object.fromEntries(names.map((name) => [MODELS[name].key, MODEL_KEY])));
  let stderr = "";
  for (const name of ["study", "unread"]) {
    stderr += (await project.cli(["run", `configs/${name}.yaml`, "-e", "local", "-r", "0"], env)).stderr;
  }
  const expectEndings = (trials) => {
    for (const trial of trials) expect.soft(trial, `${trial.agent} ${trial.task}`).toMatchObject(EXPECTED[trial.task]);
  };
  expect(project.records(), stderr).toHaveLength(3 * names.length);
  expectEndings(project.records());

  for (const path of project.glob("jobs/**/{run.json,connector-evals.json,evidence/*}")) {
    rmSync(join(project.dir, path));
  }
  const { trials } = await loadTrials([join(project.dir, "jobs")], () => new Map());
  expect(trials.map(({ evidence }) => evidence)).toEqual(Array(3 * names.length).fill("trajectory"));
  // No file of codex or gemini-cli says which server did not start.
  const shown = ({ agent, task }) => !["codex", "gemini-cli"].includes(agent) || task !== "broken";
  expectEndings(trials.filter(shown));

  for (const path of project.glob("jobs/**/trajectory.json")) rmSync(join(project.dir, path));
  expectEndings((await loadTrials([join(project.dir, "jobs")], () => new Map())).trials.filter(shown));
});
