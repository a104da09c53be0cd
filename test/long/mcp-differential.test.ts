import { readFileSync } from "node:fs";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { expect, test } from "vitest";
import packageJson from "../../package.json" with { type: "json" };
import { HARNESSES } from "../../src/harnesses/harnesses.ts";
import { agentAt, MODEL_KEY, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { serveCurrent, serveOld } from "../support/mcp/servers.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const MODULES = "/opt/connector-evals/toolbox/app-shop/lib/node_modules";
const PACKAGES = ["sdk", "server", "server-everything"].map((name) => `@modelcontextprotocol/${name}`);

const CALLS = {
  shop: [
    { tool: "get_order", input: { region: "Zürich ", id: 7 } },
    ...["get_parts", "get_picture", "refuse", "name_client"].map((tool) => ({ tool, input: {} })),
    { read: "shop://price" },
  ],
  resources: [{ read: "shop://price" }],
  everything: [
    { tool: "get-structured-content", input: { location: "Chicago" } },
    { tool: "get-annotated-message", input: { messageType: "error" } },
    { tool: "get-resource-links", input: { count: 2 } },
    { tool: "trigger-long-running-operation", input: { duration: 0.2, steps: 2 } },
    { read: "demo://resource/static/document/features.md" },
  ],
};

async function startServers() {
  const [old, everything] = [await serveOld(), await serveOld(() => createEverything().server)];
  const stdio = (...args) => ({ transport: "stdio", command: "env", args: [`NODE_PATH=${MODULES}`, "node", ...args] });
  const http = ({ url }) => ({ transport: "streamable-http", url });
  return Object.entries({
    old_http: http(old),
    old_sse: { transport: "sse", url: old.sse },
    old_stdio: stdio("/tmp/shop.cjs", "old"),
    both_http: http(await serveCurrent("both")),
    both_stdio: stdio("/tmp/shop.cjs", "both"),
    newest_http: http(await serveCurrent("newest")),
    newest_stdio: stdio("/tmp/shop.cjs", "newest"),
    resources_http: http(await serveCurrent("both", { tools: {} })),
    everything_http: http(everything),
    everything_stdio: stdio(`${MODULES}/@modelcontextprotocol/server-everything/dist/index.js`),
  }).map(([name, server]) => ({ name, ...server }));
}

/** What differs between any two trials: the names of a session's files, and times. */
const steady = (value) =>
  JSON.stringify(value)
    .replace(/\/logs\/agent\/[\w./-]+|session-[\w-]+|Wall time [\d.]+|<system-reminder>.*?<\/system-reminder>/g, "")
    .replace(/original token count: \d+/, "");

/** After 30 turns gemini-cli would ask a model whether it is in a loop, which the script cannot answer. */
const KWARGS = { "gemini-cli": { config: { model: { disableLoopDetection: true } } } };

/** What the model was sent in a trial that makes every call. `own` are the agent's servers, which no wrapper is in front of. */
async function meet(harness, called, { own = [], wrapped = [] }) {
  const steps = called.flatMap(({ name }) =>
    (CALLS[name.split("_")[0]] ?? CALLS.shop).map((call) => ({ mcp: name, whole: true, ...call })),
  );
  // Over stdio, which is how it reaches a wrapper, gemini-cli takes no message above 10 MiB.
  steps.push(
    { mcp: "both_http", tool: "get_much", input: { bytes: harness === "gemini-cli" ? 10e6 : 12e6 } },
    { mcp: "both_http", tool: "refuse", input: {} },
  );
  if (harness === "codex") steps.unshift({ script: "text(JSON.stringify(ALL_TOOLS))" });
  const model = await scriptedModel(function* () {
    for (const step of steps) yield step;
    return "Done.";
  });
  const ports = own.flatMap(({ url }) => (url ? new URL(url).host : []));
  const shop = readFileSync(new URL("../support/mcp/shop-server.cjs", import.meta.url), "utf8");
  const versions = { ...packageJson.dependencies, ...packageJson.devDependencies };
  const npm = [...PACKAGES, "zod"].map((name) => `${name}@${versions[name].replace("^", "")}`);
  const project = tempProject({
    "apps/shop/app.yaml": JSON.stringify({ install: { npm } }),
    ...cellFiles(
      "shop",
      "mcp",
      JSON.stringify({ mcp_servers: wrapped, hosts: ports, kind: wrapped.length ? "mcp" : "cli", commands: [] }),
      {
        "setup.sh": `#!/bin/bash\ncat > /tmp/shop.cjs <<'END'\n${shop}\nEND\n`,
      },
    ),
    ...taskFiles("price", { toml: NO_NETWORK }),
    "configs/study.yaml": JSON.stringify({
      connector: "mcp",
      tasks: ["tasks"],
      agents: [agentAt(model.url, harness, { mcp_servers: own, kwargs: KWARGS[harness] })],
    }),
  });
  const env = withoutModelKeys({ [MODELS[harness].key]: MODEL_KEY });
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], env);
  const { text, body, results = [] } = model.requests.at(-1) ?? {};
  expect(results, stderr).toHaveLength(steps.length);
  return {
    tools: body.tools ?? body.input.flatMap((item) => item.tools ?? []),
    instructed: text.split("Prices are in euros.").length - 1,
    results: Object.fromEntries(
      steps.map(({ mcp, tool, read }, index) => [`${mcp} ${tool ?? read} ${index}`, steady(results[index][1])]),
    ),
  };
}

/** The servers that a harness cannot use even directly. */
const BEYOND = {
  "claude-code": [],
  codex: ["old_sse", "newest_http", "resources_http"],
  "gemini-cli": ["newest_http", "newest_stdio"],
  opencode: ["newest_http", "newest_stdio"],
};

test.each([...HARNESSES])("%s gives the model the same through us as directly", async (harness, { resultPart }) => {
  const all = await startServers();
  const servers = all.filter(({ name }) => !BEYOND[harness].includes(name));
  const refusing = all.filter(({ name }) => name !== "old_sse" && BEYOND[harness].includes(name));
  // That the two trials are alike shows that these servers add nothing to the direct one.
  const direct = await meet(harness, servers, { own: [...servers, ...refusing] });
  const ours = await meet(harness, servers, { wrapped: servers });

  expect(ours).toEqual(direct);
  const resultsOf = (call) => Object.keys(ours.results).flatMap((key) => (key.includes(call) ? ours.results[key] : []));
  const shops = servers.filter(({ name }) => !(name.split("_")[0] in CALLS)).length;
  expect(resultsOf("get_order")).toEqual(Array(shops).fill(expect.stringContaining("order 7 of Zürich  costs 42")));
  expect(resultsOf("shop://price")).toEqual(Array(servers.length - 2).fill(expect.stringContaining("it costs 42")));
  expect(resultsOf("trigger-long")).toEqual(Array(2).fill(expect.stringContaining("completed")));
  expect(ours.instructed).toBeGreaterThan(0);
  // `check` relies on these facts of the harness.
  const [parts] = resultsOf("get_parts");
  expect([parts.includes("Lisbon"), parts.includes("ord_7f3a")]).toEqual([
    resultPart !== "structured",
    resultPart !== "text",
  ]);
});
