import { expect, test } from "vitest";
import { serveCurrent } from "../support/mcp/servers.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const cell = (arm, { url }) => cellFiles("shop", arm, JSON.stringify({ mcp_servers: [{ name: "shop", url }] }));
const config = (connectors, ...harnesses) => ({
  "configs/study.yaml": JSON.stringify({
    connectors,
    tasks: ["tasks"],
    agents: harnesses.map((name) => ({ name, model_name: "openai/x", base_url: "http://model.test/v1" })),
  }),
});

async function check(project, ...args) {
  const { exitCode, stdout, stderr } = await project.cli(["check", ...args, "-e", "local", "--json"]);
  expect(stdout, stderr).toMatch(/^\{/);
  return { exitCode, ...JSON.parse(stdout) };
}

test("a server that a harness cannot speak to fails the config that has it, and is otherwise a note", async () => {
  const project = tempProject({
    ...cell("mcp", await serveCurrent("newest")),
    ...cell("mcp-resources", await serveCurrent("both", { tools: {} })),
    ...taskFiles("price"),
    ...config(["mcp"], "opencode"),
  });
  const cannot = expect.stringMatching(/^opencode cannot use it\..*Unsupported protocol version/);
  expect(await check(project, "configs/study.yaml")).toMatchObject({
    exitCode: 2,
    connectors: [{ status: "failed", reason: cannot }],
  });
  expect(await check(project, "--app", "shop")).toMatchObject({
    exitCode: 0,
    connectors: [
      {
        status: "ok",
        notes: [
          expect.stringMatching(/get_parts .*claude-code .* structuredContent/),
          expect.stringMatching(/^gemini-cli cannot use it/),
          cannot,
        ],
      },
      { status: "ok", tools: [], notes: [expect.stringMatching(/^codex cannot use it\..*Method not found/)] },
    ],
  });
});

test("a task whose answer is in a part of a result that a harness drops is unsound, with what each one loses", async () => {
  const project = tempProject({
    ...cell("mcp", await serveCurrent("both")),
    ...taskFiles("order", {
      "instruction.md": "Write the order's id to /app/answer.txt.",
      solve: "mcp-call shop get_parts --json | jq -r .structuredContent.id > answer.txt",
      "tests/test.sh":
        "grep -cx ord_7f3a /app/answer.txt >/logs/verifier/reward.txt || echo 0 >/logs/verifier/reward.txt",
    }),
    ...config(["mcp"], "claude-code", "opencode"),
  });
  const { exitCode, tasks } = await check(project, "configs/study.yaml", "--tasks");
  expect(tasks).toMatchObject([
    {
      status: "unsound",
      faults: [expect.stringMatching(/^opencode cannot pass it this way/)],
      notes: [
        "Of the result of get_parts, claude-code gives the model only structuredContent, and drops its text.",
        "Of the result of get_parts, opencode gives the model only the text, and drops structuredContent.id.",
      ],
    },
  ]);
  expect(exitCode).toBe(1);
});

test("a scaffolded task finds its answer in structuredContent, and what is no fault is marked as a note", async () => {
  const project = tempProject({ "apps/.keep": "" });
  await project.cli(["add", "app", "shop", "--mcp-url", (await serveCurrent("both")).url]);
  const ask = ["--instruction", "Find the order's id.", "--tool", "get_parts", "--expect", "ord_7f3a"];
  await project.cli(["add", "task", "order", ...ask]);
  const { exitCode, stdout } = await project.cli(["check", "--tasks", "-e", "local"]);
  expect(stdout).toMatch(/^shop-order +sound +sound$/m);
  expect(stdout).toMatch(/^Note: shop-order in mcp: opencode cannot pass it this way/m);
  expect(stdout).toMatch(/^Note: shop\/mcp: The results of get_parts/m);
  expect(stdout).not.toContain("With --tasks");
  expect(exitCode).toBe(0);
});

test("an mcpc that is too old for the server is named, with the fix", async () => {
  const project = tempProject({ "apps/.keep": "" });
  await project.cli(["add", "app", "shop", "--mcp-url", (await serveCurrent("newest")).url]);
  const { connectors } = await check(project, "--app", "shop", "--connector", "mcpc");
  const reason = expect.stringMatching(/^[^{]*mcpc [\d.]+ speaks only older revisions[^{]*client_versions[^{]*$/);
  expect(connectors).toMatchObject([{ status: "failed", reason }]);
});
