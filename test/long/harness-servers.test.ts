import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL_KEY, MODELS, NO_NETWORK, usageOf, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

// It answers the probe at once. After that it is slower than any harness waits by default, or it is broken.
const SERVER = `
const fs = require("node:fs");
const probed = fs.existsSync("/tmp/probed");
fs.writeFileSync("/tmp/probed", "");
if (probed && process.argv[2] === "broken") process.exit(1);
const results = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
  "tools/list": { tools: [{ name: "get_price", description: "get_price", inputSchema: { type: "object", properties: {} } }] },
  "tools/call": { content: [{ type: "text", text: "price " + process.env.SHOP_PRICE }] },
};
setTimeout(() => require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}), probed ? 35000 : 0);`;

const cell = (mode) =>
  cellFiles(
    "shop",
    `mcp-${mode}`,
    JSON.stringify({
      mcp_servers: [{ name: "my-shop", transport: "stdio", command: "node", args: ["/tmp/server.cjs", mode] }],
      environment_env: { SHOP_PRICE: "42" },
    }),
    { "setup.sh": `#!/bin/bash\ncat > /tmp/server.cjs <<'END'\n${SERVER}\nEND\n` },
  );

function* script({ text, delegated, body }) {
  if (delegated) return yield { shell: "cp /tmp/price /app/answer.txt" };
  if (text.includes("mcp-broken")) return yield { shell: "echo 42 > /app/answer.txt" };
  const price = (yield { mcp: "my-shop", tool: "get_price", input: {} }).match(/price (\w+)/)?.[1];
  yield { shell: `echo ${price} > /tmp/price` };
  yield { delegate: true };
  if (body.input) yield { wait: true };
  return "Done.";
}

const HOSTS = {
  "claude-code": "api.anthropic.com",
  codex: "api.openai.com",
  "gemini-cli": "generativelanguage.googleapis.com",
  opencode: "openrouter.ai",
};

test("each harness, on its provider's own host, waits for a slow stdio server, errs on a broken one, and pays for its subagent", async () => {
  const names = Object.keys(MODELS);
  const models = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await scriptedModel(script)])));
  const config = {
    connectors: ["mcp-slow", "mcp-broken"],
    tasks: ["tasks"],
    n_concurrent_trials: 6,
    routes: Object.fromEntries(names.map((name) => [HOSTS[name], models[name].url])),
    agents: names.map((name) => ({ name, model_name: MODELS[name].model_name })),
  };
  const project = tempProject({
    ...cell("slow"),
    ...cell("broken"),
    ...taskFiles("price", { toml: NO_NETWORK }),
    "configs/study.yaml": JSON.stringify(config),
  });
  const env = withoutModelKeys(Object.fromEntries(names.map((name) => [MODELS[name].key, MODEL_KEY])));
  const { exitCode, stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], env);

  for (const name of names) {
    const [broken, slow] = project.records().filter(({ agent }) => agent === name);
    expect.soft(broken, stderr).toMatchObject({ outcome: "error", error: { cause: "tools missing", app: "shop" } });
    expect
      .soft(slow, stderr)
      .toMatchObject({ outcome: "passed", apps: [{ tools: [{ name: "get_price", calls: 1 }] }] });
    const requests = models[name].requests.filter(({ text, delegated }) => delegated || text.includes("mcp-slow"));
    expect
      .soft(
        requests.filter(({ delegated }) => delegated),
        name,
      )
      .toHaveLength(2);
    expect.soft(slow.usage, name).toMatchObject(usageOf(requests));
    const logs = [broken, slow].map(({ dir }) => readFileSync(join(dir, "evidence/requests.jsonl"), "utf8"));
    const hosts = new Set(logs.join("").match(/"host":"[^"]*"/g));
    // Nothing else is tried, but for a request of codex's own, which the task's policy blocks.
    expect.soft([...hosts].filter((host) => !host.includes("chatgpt.com"))).toEqual([`"host":"${HOSTS[name]}"`]);
  }
  expect(exitCode).toBe(3);
});
