import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sum } from "../../src/base/collections.ts";
import { agentAt, MODEL_KEY, MODELS, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const SERVER = readFileSync(new URL("../support/mcp/odd-server.cjs", import.meta.url), "utf8");
const SKILL = `---\nname: pricing\ndescription: Finds prices\n---\n${"skill ".repeat(2000)}\n`;
const HOSTS = {
  "claude-code": "api.anthropic.com",
  codex: "api.openai.com",
  "gemini-cli": "generativelanguage.googleapis.com",
  opencode: "openrouter.ai",
};
const KEYS = Object.fromEntries(Object.values(MODELS).map(({ key }) => [key, MODEL_KEY]));

function cell(mode, files = {}) {
  const server = { name: "my-shop", transport: "stdio", command: "node", args: ["/tmp/server.cjs", mode] };
  return cellFiles("shop", `mcp-${mode}`, JSON.stringify({ mcp_servers: [server] }), {
    "setup.sh": `#!/bin/bash\ncat > /tmp/server.cjs <<'END'\n${SERVER}\nEND\n`,
    ...files,
  });
}

/** Each harness is on its provider's own host, where claude-code defers schemas. */
function study(model, connectors, agents, files) {
  const routes = Object.fromEntries(Object.values(HOSTS).map((host) => [host, model.url]));
  const config = { connectors, tasks: ["tasks"], n_concurrent_trials: 4, routes, agents };
  const project = tempProject({
    ...Object.assign({}, ...files),
    ...taskFiles("price", { toml: NO_NETWORK }),
    "configs/study.yaml": JSON.stringify(config),
  });
  const cli = (command, env, ...flags) =>
    project.cli([command, "configs/study.yaml", "-e", "local", ...flags], withoutModelKeys(env));
  return { ...project, cli };
}

const agent = (name, more = {}) => ({ name, model_name: MODELS[name].model_name, ...more });

function* solve(request) {
  // The provider counts a token for each word, and nothing for the rest.
  request.input = request.text.match(/[A-Za-z]+/g).length;
  if (request.tools.length === 0) return "A title";
  if (request.delegated) return "Helped.";
  yield { skill: "pricing" };
  yield { mcp: "my-shop", tool: "get_price", input: {} };
  yield { delegate: true };
  if (request.body.input) yield { wait: true };
  yield { shell: "echo 42 > /app/answer.txt" };
  return "Done.";
}

test("side calls, subagents and renamed tools raise no alarm, and the context is what each model got", async () => {
  const model = await scriptedModel(solve);
  const titled = { kwargs: { opencode_config: { agent: { title: { disable: false } } } } };
  const agents = Object.keys(MODELS).map((name) => agent(name, name === "opencode" ? titled : {}));
  const project = study(model, ["mcp-sound"], agents, [cell("sound", { "skills/pricing/SKILL.md": SKILL })]);
  const { exitCode, stdout, stderr } = await project.cli("run", KEYS);
  expect(exitCode, stderr).toBe(0);
  expect(model.requests.some(({ tools }) => tools.length === 0)).toBe(true);
  expect(project.records()).toHaveLength(agents.length);

  for (const { agent: name, outcome, usage, context, apps } of project.records()) {
    const tokens = (wanted) => sum(context.shares.filter(({ part }) => part === wanted).map((share) => share.tokens));
    expect.soft(outcome, name).toBe("passed");
    expect.soft(sum(context.shares.map((share) => share.tokens)), name).toBe(usage.input_tokens);
    expect.soft(tokens("harness") / context.turns, name).toBeGreaterThan(2000);
    expect.soft(tokens("skills"), name).toBeGreaterThan(3 * 1500);
    // Each of three or four schemas has 200 words, and none has its icon. Two harnesses send only the one that is used.
    const [least, most] = ["claude-code", "codex"].includes(name) ? [5, 300] : [400, 1000];
    expect.soft(tokens("connector") / context.turns, name).toSatisfy((each) => each > least && each < most);
    expect.soft(apps[0].schema_bytes, name).toBeLessThan(6000);
    // The result has 1,000 words of text and 3,000 in structuredContent, and no model gets both.
    const { returned } = context.shares.find(({ tool }) => tool === "get_price");
    expect
      .soft(returned / (name === "claude-code" ? 3000 : 1000), name)
      .toSatisfy((ratio) => ratio > 0.7 && ratio < 1.25);
  }
  expect(stdout).toMatch(/^mcp-sound pays \d+ tokens a turn for 4 tools, of which 1 was used\.$/m);
  const kept = project.glob("jobs/**/{model-calls.jsonl,connector-evals.json}").map(project.read).join("");
  expect(kept).not.toMatch(/text text|data data|skill skill|tool tool|in euros/);
});

const FLAWS = { true: 'property "extra"', union: "anyOf", null: '"required"' };

test("a schema that makes opencode drop every tool ends the trial at its first request, and names the tool", async () => {
  const model = await scriptedModel(function* () {
    yield { shell: "sleep 600" };
  });
  const arms = Object.keys(FLAWS).map((mode) => `mcp-${mode}`);
  const project = study(
    model,
    arms,
    [agent("opencode")],
    Object.keys(FLAWS).map((mode) => cell(mode)),
  );
  const { exitCode, stderr } = await project.cli("run", KEYS, "-r", "2");
  expect(project.records(), stderr).toHaveLength(3);
  for (const { arm, ...record } of project.records()) {
    const message = expect.stringMatching(new RegExp(`no tool of .*my-shop.*odd_tool has .*${FLAWS[arm.slice(4)]}`));
    expect.soft(record, arm).toMatchObject({ started: false, error: { cause: "tools missing", app: "shop", message } });
  }
  expect([exitCode, model.requests.length]).toEqual([3, 3]);
});

test("check finds what each harness keeps from its model, with no key and no call", async () => {
  const model = await scriptedModel(solve);
  const unclosed = SKILL.replace("Finds", '"Finds');
  const project = study(
    model,
    ["mcp-many", "mcp-null", "mcp-paged"],
    Object.keys(MODELS).map((name) => agent(name)),
    [cell("many", { "skills/pricing/SKILL.md": SKILL }), cell("null"), cell("paged")],
  );
  const statusesOf = ({ harnesses }) => Object.fromEntries(harnesses.map((found) => [found.agent, found.status]));
  const allOk = Object.fromEntries(Object.keys(MODELS).map((name) => [name, "ok"]));
  const first = await project.cli("check", {}, "--json");
  const [many, flawed, paged] = JSON.parse(first.stdout).connectors;
  expect.soft([many.status, statusesOf(many)], first.stdout).toEqual(["ok", allOk]);
  expect.soft(statusesOf(flawed)).toMatchObject({ "claude-code": "ok", opencode: "failed" });
  expect
    .soft(flawed)
    .toMatchObject({ status: "failed", reason: expect.stringMatching(/opencode offered .* odd_tool/) });
  expect.soft(statusesOf(paged)).toEqual({ ...allOk, "gemini-cli": "failed" });
  expect.soft(paged.reason).toMatch(/on_page_two.*later pages/);
  const tokens = (name) => many.harnesses.find((found) => found.agent === name).connector_tokens;
  expect.soft(tokens("opencode")).toBeGreaterThan(2 * tokens("claude-code"));
  expect(first.exitCode).toBe(2);

  // No rule foresees that codex cannot read this one. Here the key is set, and still nothing is sent.
  const skill = study(
    model,
    ["skill"],
    [agentAt(model.url, "codex")],
    [cellFiles("shop", "skill", "", { "skills/pricing/SKILL.md": unclosed })],
  );
  const checked = await skill.cli("check", KEYS);
  expect(checked.stdout).toMatch(/^shop\/skill +codex .* failed$/m);
  expect(checked.stdout).toMatch(/codex did not offer its model the skill "pricing"\.[^.]*no valid YAML/);
  expect([checked.exitCode, model.requests]).toEqual([2, []]);
  await skill.cli("run", KEYS);
  expect(skill.records()).toMatchObject([
    { started: false, error: { message: expect.stringContaining("did not offer") } },
  ]);
});
