import { expect, test } from "vitest";
import { HARNESSES } from "../../src/harnesses/harnesses.ts";
import { agentAt, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const { replacesModels } = HARNESSES.get("gemini-cli");

// It answers the probe. In the task "silent" it never answers again, and in "endless" its tool gives a list.
const SERVER = `
const fs = require("node:fs");
const silent = fs.existsSync("/tmp/silent") && fs.existsSync("/tmp/probed");
fs.writeFileSync("/tmp/probed", "");
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
  "tools/list": { tools: [{ name: "ping", description: "ping", inputSchema: { type: "object", properties: {} } }] },
  "tools/call": { content: [{ type: "text", text: fs.existsSync("/tmp/endless") ? "[41, 42]" : "pong" }] },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined && !silent) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`;

test("gemini-cli gives up on a silent server, keeps to its own settings, and its refusals are told", async () => {
  const model = await scriptedModel(function* ({ text }) {
    yield { mcp: "shop", tool: "ping", input: {} };
    if (text.includes("Case: endless")) for (let turn = 0; ; turn++) yield { shell: `echo ${turn}` };
    yield { shell: "echo 42 > /app/answer.txt; echo https://example.test/next" };
    yield { shell: "echo https://example.test/next" };
    return "Done.";
  });
  const tasks = ["endless", "refused", "silent"].map((name) =>
    taskFiles(name, { toml: NO_NETWORK, "instruction.md": `Case: ${name}`, "setup.sh": `touch /tmp/${name}\n` }),
  );
  const agent = agentAt(model.url, "gemini-cli", {
    env: { CONNECTOR_EVALS_SERVER_WAIT_MS: "30000" },
    kwargs: { config: { model: { maxSessionTurns: 5 } } },
  });
  const server = { name: "shop", transport: "stdio", command: "node", args: ["/tmp/server.cjs"] };
  const project = tempProject({
    ...Object.assign({}, ...tasks),
    ...cellFiles("shop", "mcp", JSON.stringify({ mcp_servers: [server] }), {
      "setup.sh": `#!/bin/bash\ncat > /tmp/server.cjs <<'END'\n${SERVER}\nEND\n`,
    }),
    "configs/study.yaml": JSON.stringify({ connector: "mcp", tasks: ["tasks"], max_retries: 0, agents: [agent] }),
  });
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());
  expect(project.records(), stderr).toMatchObject([
    {
      outcome: "failed",
      limit: "turns",
      settings: { "model.maxSessionTurns": "5" },
      warnings: expect.arrayContaining([expect.stringMatching(/^gemini-cli gave its model an error/)]),
    },
    { outcome: "passed", warnings: expect.arrayContaining([expect.stringMatching(/^gemini-cli refused a call/)]) },
    { outcome: "error", error: { cause: "tools missing" } },
  ]);
});

test("gemini-cli calls another model for each that is refused", async () => {
  // biome-ignore lint/correctness/useYield: The model calls no tool.
  const model = await scriptedModel(function* () {
    return "Done.";
  });
  // A run that names one of them is refused, so each is asked for through an alias.
  const agents = [...replacesModels.keys()].map((asked, index) =>
    agentAt(model.url, "gemini-cli", {
      model_name: `gemini/alias-${index}`,
      env: { GEMINI_API_KEY: `k${index}` },
      kwargs: {
        config: { modelConfigs: { customAliases: { [`alias-${index}`]: { modelConfig: { model: asked } } } } },
      },
    }),
  );
  const project = tempProject({
    "apps/.keep": "",
    ...taskFiles("say", { apps: [], toml: NO_NETWORK }),
    "configs/study.yaml": JSON.stringify({ connector: "none", tasks: ["tasks"], agents }),
  });
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());
  const called = agents.map((_, index) => model.requests.find(({ key }) => key === `k${index}`)?.model);
  expect(called, stderr).toEqual([...replacesModels.values()]);
});
