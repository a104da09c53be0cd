import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { EXAMPLE_AGENT_FLAGS } from "../../src/harnesses/example.ts";
import { planRun } from "../../src/plan/plan.ts";
import { prepareAgents } from "../../src/prepare/agents.ts";
import { redactionsOf } from "../../src/prepare/redactions.ts";
import { readStudy } from "../../src/project/study.ts";
import { judgeUrls, MODEL_PROVIDERS } from "../../src/secrets/model-providers.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { lookupProject, MODEL_KEY, withoutModelKeys } from "../support/harness.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";

function studyOf(agents, env = {}, files = {}) {
  const config = JSON.stringify({ connector: "none", tasks: ["tasks"], agents });
  const { dir } = tempProject({
    "apps/.keep": "",
    "configs/a.yaml": config,
    ...taskFiles("a", { apps: [] }),
    ...files,
  });
  const study = readStudy(join(dir, "configs/a.yaml"), {});
  study.project.env = env;
  return study;
}

function prepare(agent, env, files) {
  const study = studyOf([agent], env, files);
  return prepareAgents(study, planRun(study))[0];
}

const claude = { name: "claude-code", model_name: "anthropic/claude-sonnet-4-6" };
const codex = { name: "codex", model_name: "openai/gpt-5.5" };
const gemini = { name: "gemini-cli", model_name: "gemini/gemini-3.8-flash" };
const opencode = { name: "opencode", model_name: "openrouter/deepseek/deepseek-v4-flash" };
const bedrock = (region) => ["bedrock-runtime", "bedrock"].map((name) => `https://${name}.${region}.amazonaws.com`);

test.each([
  [claude, {}, "ANTHROPIC_API_KEY is not set"],
  [{ ...claude, model_name: "sonnet" }, {}, "ANTHROPIC_API_KEY is not set"],
  [opencode, { OPENAI_API_KEY: MODEL_KEY, OPENAI_BASE_URL: "http://localhost:1" }, "OPENROUTER_API_KEY is not set"],
  [{ ...codex, base_url: "http://localhost:1/v1", model_api_key_name: "MY_KEY" }, {}, "MY_KEY is not set"],
  [{ ...claude, model_name: "bedrock/some-model" }, { AWS_REGION: "eu west" }, "Correct the region"],
  [claude, { CLAUDE_CODE_USE_VERTEX: "1" }, "ANTHROPIC_API_KEY is not set"],
  [gemini, {}, "GEMINI_API_KEY is not set"],
  [{ ...gemini, model_name: "gemini/gemini-3.5-flash" }, {}, "would call gemini-3.8-flash in place of"],
  [{ name: "codex" }, {}, "codex needs a model"],
  [{ ...opencode, model_name: "deepseek" }, {}, "Write provider/model"],
  [{ ...codex, base_url: "localhost:11434" }, {}, "no address of a model server"],
  [{ ...codex, kwargs: { version: "latest" } }, {}, "no exact version"],
  [{ ...codex, kwargs: { config: "gone.toml" } }, {}, "config cannot be read"],
])("%j with %j is refused: %s", (agent, env, message) => {
  expect(() => prepare(agent, env)).toThrow(message);
});

test.each([
  [gemini, { GEMINI_API_KEY: MODEL_KEY }, ["https://generativelanguage.googleapis.com"]],
  [gemini, { GOOGLE_GEMINI_BASE_URL: "http://localhost:1" }, ["http://localhost:1"]],
  [claude, { CLAUDE_CODE_OAUTH_TOKEN: MODEL_KEY }, ["https://api.anthropic.com"]],
  [{ ...claude, model_name: "bedrock/some-model" }, {}, bedrock("us-east-1")],
  [
    { ...claude, env: { AWS_REGION: "${REGION}" } },
    { AWS_BEARER_TOKEN_BEDROCK: MODEL_KEY, REGION: "eu-west-1", AWS_REGION: "us-west-2" },
    bedrock("eu-west-1"),
  ],
  [claude, { CLAUDE_CODE_USE_BEDROCK: "0", ANTHROPIC_API_KEY: MODEL_KEY }, ["https://api.anthropic.com"]],
  [
    { ...claude, env: { CLAUDE_CODE_USE_VERTEX: "1", CLOUD_ML_REGION: "global" } },
    {},
    ["https://aiplatform.googleapis.com", "https://oauth2.googleapis.com", "https://www.googleapis.com"],
  ],
  [
    {
      ...opencode,
      model_name: "amazon-bedrock/some-model",
      kwargs: { opencode_config: { provider: { "amazon-bedrock": { options: { region: "eu-west-1" } } } } },
    },
    { AWS_REGION: "us-west-2" },
    ["https://bedrock-runtime.eu-west-1.amazonaws.com", "https://bedrock-mantle.eu-west-1.api.aws"],
  ],
  [{ ...codex, env: { OPENAI_API_KEY: "${MY_KEY}" } }, { MY_KEY: MODEL_KEY }, ["https://api.openai.com"]],
  [
    { ...opencode, model_name: "ollama/qwen3" },
    { OLLAMA_BASE_URL: "http://localhost:1/v1" },
    ["http://localhost:1/v1"],
  ],
])("%j can run with %j", (agent, env, urls) => {
  expect(prepare(agent, env).modelUrls).toEqual(urls);
});

test("the config's version, variables and native settings win over the defaults, and are recorded", () => {
  const kwargs = { version: "0.170.0", config: "codex.toml", reasoning_effort: "high" };
  const agent = prepare({ ...codex, kwargs }, { OPENAI_API_KEY: "x" }, { "codex.toml": "features.plugins = true" });
  expect(agent).toMatchObject({ version: "0.170.0", layer: { files: [{ content: "@openai/codex@0.170.0\n" }] } });
  expect(agent.config.kwargs.config.mcp_optional_startup_grace_ms).toBe(60_000);
  expect(agent.settings).toEqual({
    "features.plugins": "true",
    "features.omit_skill_descriptions": "false",
    reasoning_effort: "high",
  });
  expect(prepare(claude, { ANTHROPIC_API_KEY: "x", MAX_THINKING_TOKENS: "900" }).settings).toEqual({
    ENABLE_TOOL_SEARCH: "true",
    MAX_THINKING_TOKENS: "900",
  });
  expect(prepare(claude, { ANTHROPIC_BASE_URL: "http://me:pw@localhost:1" }).settings).toEqual({
    ENABLE_TOOL_SEARCH: "false",
    model_server: "localhost:1",
  });
});

test("any other agent goes to Harbor as it is", () => {
  const agent = prepare({ name: "goose", model_name: "openai/gpt-5.5" });
  expect(agent).toMatchObject({ config: { name: "goose" }, listsTools: false });
  expect(agent.layer).toBeUndefined();
});

test("the credentials that Harbor would scrub are scrubbed, and its other victims are not", () => {
  const server = { name: "own", url: "https://own.test", headers: { Authorization: "Bearer ${OWN}" } };
  const agent = {
    ...codex,
    env: { PROXY_AUTH: "pasted-91xk2", GIT_AUTHOR_NAME: "Some Author" },
    mcp_servers: [server],
  };
  const task = taskFiles("a", { apps: [], toml: '[verifier.env]\nJUDGE_KEY = "judge-7fq2m"\nOTHER_KEY = "x"' });
  const study = studyOf([agent], { OWN: "header-3kd8z" }, task);
  expect(redactionsOf(study, planRun(study)).values.sort()).toEqual(["header-3kd8z", "judge-7fq2m", "pasted-91xk2"]);
});

test("the tokens of codex's login, and of its config file, are scrubbed", () => {
  const login = { tokens: { access_token: "access-5hw0p", refresh_token: "refresh-8cn4v", account_id: "account-1" } };
  const files = { "auth.json": JSON.stringify(login), "codex.toml": 'experimental_bearer_token = "bearer-2rj6t"' };
  const study = studyOf([{ ...codex, kwargs: { config: "codex.toml" } }], {}, files);
  study.project.env.CODEX_AUTH_JSON_PATH = join(study.project.root, "auth.json");
  const plan = planRun(study);
  const prepared = prepareAgents(study, plan).map(({ config }) => config);
  expect(redactionsOf(study, plan, prepared).values.sort()).toEqual(["access-5hw0p", "bearer-2rj6t", "refresh-8cn4v"]);
});

test("a judge's key opens its provider, unless the task names another server", () => {
  expect(judgeUrls({ ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b", OPENAI_BASE_URL: "http://localhost:1" })).toEqual([
    "http://localhost:1",
    "https://api.anthropic.com",
  ]);
});

test("our table of providers agrees with Harbor's", async () => {
  const { python } = await installHarbor({ say: () => {} });
  const code = `import json
from harbor.agents.agent_auth_resolution import PROVIDERS
print(json.dumps({n: [p.api_key_candidate_names, p.base_url_candidate_names, p.base_url] for n, p in PROVIDERS.items()}))`;
  const harbor = JSON.parse((await execa(python, ["-c", code])).stdout);
  for (const [name, provider] of MODEL_PROVIDERS) {
    const [keys, urlVariables, url] = harbor[name];
    expect(provider).toEqual({ keys, urlVariables, origin: new URL(url).origin });
  }
});

test("the wait for a server does not replace the user's limit on opencode's calls", async () => {
  const { python } = await installHarbor({ say: () => {} });
  const code = `import json, shlex, sys
from pathlib import Path
from harbor.models.task.config import MCPServerConfig
from connector_evals_bridge.harnesses.opencode import ToolboxOpenCode
for config in json.loads(sys.argv[1]):
    servers = [MCPServerConfig(name="shop", transport="stdio", command="shop")]
    agent = ToolboxOpenCode(logs_dir=Path(), mcp_servers=servers, opencode_config=config)
    print(json.loads(shlex.split(agent._build_register_config_command())[-3])["mcp"]["shop"].get("timeout"))`;
  const limited = (mcp_timeout) => ({ experimental: { mcp_timeout } });
  const configs = [{}, limited(300_000), limited(5000), { mcp: { shop: { timeout: 7000 } } }];
  const env = { PYTHONPATH: packagePath("src/harbor"), CONNECTOR_EVALS_SERVER_START_SECONDS: "60" };
  const { stdout } = await execa(python, ["-B", "-c", code, JSON.stringify(configs)], { env, lines: true });
  expect(stdout).toEqual(["60000", "300000", "None", "7000"]);
});

test("a missing key stops a run before anything is written, but not its preview", async () => {
  const project = lookupProject({ connector: "mcp", agents: [claude] });
  const { exitCode, stderr } = await project.run();
  expect(stderr).toMatch(/study.yaml:1: ANTHROPIC_API_KEY is not set.*Add ANTHROPIC_API_KEY=... to .env/);
  expect([exitCode, project.glob("jobs/**")]).toEqual([2, []]);
  expect((await project.cli(["run", "configs/study.yaml", "--dry-run"], withoutModelKeys())).exitCode).toBe(0);
});

test("what Harbor refuses in the agents is listed before any trial", async () => {
  const agents = [
    { name: "claude-cod" },
    { name: "goose" },
    { ...claude, kwargs: { max_turn: 3 } },
    { name: "terminus-2", model_name: "groq/some-model" },
    { ...claude, model_name: "openrouter/some/model" },
  ];
  const env = { ANTHROPIC_API_KEY: MODEL_KEY, OPENROUTER_API_KEY: MODEL_KEY, ANTHROPIC_BASE_URL: "http://localhost:1" };
  const project = lookupProject({ connector: "cli", agents });
  const { exitCode, stderr } = await project.run("local", env);
  expect(stderr).toContain('there is no agent "claude-cod". Did you mean "claude-code"?');
  expect(stderr).toContain("goose cannot run: it needs a model");
  expect(stderr).toMatch(/claude-code cannot run: .*max_turn/s);
  expect(stderr).toMatch(/terminus-2 cannot run: .*GROQ_API_KEY/);
  expect(stderr).toContain("ANTHROPIC_BASE_URL would receive the requests for openrouter/some/model");
  expect([exitCode, project.glob("jobs/**")]).toEqual([2, []]);
});

test("the help and the demo's config suggest one model", async () => {
  expect((await tempProject().cli(["run", "--help"])).stdout).toContain(EXAMPLE_AGENT_FLAGS);
  expect(readFileSync(packagePath("configs/demo.yaml"), "utf8")).toContain(EXAMPLE_AGENT_FLAGS);
});
