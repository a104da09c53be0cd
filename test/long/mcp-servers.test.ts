import { expect, test } from "vitest";
import { agentAt, MODEL_KEY, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { serveCurrent } from "../support/mcp/servers.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const ORDER = { tool: "get_order", input: { region: "eu", id: 7 } };
const CALLS = {
  "mcp-headers": ORDER,
  "mcp-newest": ORDER,
  "mcp-slow": { tool: "wait", input: { seconds: 35 } },
  "mcp-resources": { read: "shop://price" },
};

test("each harness passes on header arguments, the newest revision alone, a 35 s tool and resources alone", async () => {
  const model = await scriptedModel(function* ({ text }) {
    const output = yield { mcp: "shop", ...CALLS[text.match(/Use shop through ([\w-]+)/)[1]] };
    yield { shell: `echo ${output.match(/(?:costs|wait,) (\d+)/)?.[1]} > /app/answer.txt` };
    return "Done.";
  });
  const servers = {
    "mcp-headers": await serveCurrent("both"),
    "mcp-newest": await serveCurrent("newest"),
    "mcp-slow": await serveCurrent("both", { responseMode: "json" }),
    "mcp-resources": await serveCurrent("both", { tools: {} }),
  };
  const cells = Object.entries(servers).map(([arm, { url }]) =>
    cellFiles("shop", arm, JSON.stringify({ mcp_servers: [{ name: "shop", url }] })),
  );
  const agents = Object.keys(MODELS).map((name) => agentAt(model.url, name));
  const config = { connectors: Object.keys(servers), tasks: ["tasks"], agents, n_concurrent_trials: 4 };
  const project = tempProject(
    Object.assign({ "configs/study.yaml": JSON.stringify(config) }, taskFiles("price", { toml: NO_NETWORK }), ...cells),
  );
  const keys = Object.fromEntries(Object.values(MODELS).map(({ key }) => [key, MODEL_KEY]));
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys(keys));

  const found = project.records().map(({ agent, arm, outcome, error, apps }) => {
    const calls = apps.flatMap(({ tools }) => tools.map(({ name, calls, failures }) => `${name} ${calls} ${failures}`));
    return [`${agent} ${arm}`, error?.message ?? `${outcome}: ${calls}`];
  });
  const expected = agents.flatMap(({ name }) =>
    Object.entries(CALLS).map(([arm, { tool }]) => [`${name} ${arm}`, `passed: ${tool ?? "resources/read"} 1 0`]),
  );
  expect(Object.fromEntries(found), stderr).toEqual({
    ...Object.fromEntries(expected),
    // They cannot do these directly either, and are stopped before the model is paid.
    "codex mcp-resources": expect.stringMatching(/^The probe .*tools\/list failed: Method not found.*empty list/),
    "gemini-cli mcp-newest": expect.stringMatching(/^The probe .*Unsupported protocol version.*before 2026-07-28/),
    "opencode mcp-newest": expect.stringMatching(/^The probe .*Unsupported protocol version.*before 2026-07-28/),
  });
  const mirrored = servers["mcp-headers"].seen.filter(({ headers }) => headers["mcp-param-region"] === "eu");
  expect(mirrored).toHaveLength(agents.length);
});
