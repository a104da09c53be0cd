import { join } from "node:path";
import { expect } from "vitest";
import { ledgerOf } from "./model/ledger.ts";
import { scriptedModel } from "./model/server.ts";
import { demo, tempProject } from "./project.ts";
import { processesWith } from "./sandbox.ts";

export const MODEL_KEY = "sk-made-up-4fQ9zT2mXv7LpB8c";
const APP_TOKEN = "demo_pat_7c1e9b40d2aa46f08e35b6d9c41f7720a3e5";
const TITLE = "Invoice totals are rounded down";
const SKILL_DESCRIPTION = "Use it for any task about the issue tracker";
const SKILL_TEXT = "Every command prints JSON, and exits with 1";
export const NO_NETWORK = '\n[environment]\nnetwork_mode = "no-network"\n';

/** For each harness, a model, its key's variable, and what follows the server's address in `base_url`. */
export const MODELS = {
  "claude-code": { model_name: "anthropic/claude-sonnet-4-6", key: "ANTHROPIC_API_KEY", path: "" },
  codex: { model_name: "openai/gpt-5.6-sol", key: "OPENAI_API_KEY", path: "/v1" },
  "gemini-cli": { model_name: "gemini/gemini-3.8-flash", key: "GEMINI_API_KEY", path: "" },
  opencode: { model_name: "openrouter/deepseek/deepseek-v4-flash", key: "OPENROUTER_API_KEY", path: "/v1" },
};

/** A config's agent that talks to the scripted model at `url`. */
export function agentAt(url, name, more = {}) {
  return { name, model_name: MODELS[name].model_name, base_url: url + MODELS[name].path, ...more };
}

/** Options for `cli()` that keep the developer's own model keys and settings out of a run. */
export function withoutModelKeys(more = {}) {
  const ofModels = /^(ANTHROPIC|CLAUDE|OPENAI|OPENROUTER|CODEX|AWS|GEMINI|GOOGLE|MAX_THINKING)|_API_KEY$/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofModels.test(name)));
  return { extendEnv: false, env: { ...env, ...more } };
}

/** The demo's lookup task with no network, and a config. `run` takes a sandbox type. */
export function lookupProject(config, files = {}) {
  const project = tempProject(
    { "configs/study.yaml": JSON.stringify({ tasks: ["tasks"], ...config }), ...files },
    demo("lookup"),
  );
  const toml = project.read("tasks/demo-lookup/task.toml").replace("timeout_sec = 60", "timeout_sec = 300");
  project.write({ "tasks/demo-lookup/task.toml": toml + NO_NETWORK });
  const run = (sandbox = "local", env = {}) =>
    project.cli(["run", "configs/study.yaml", "-e", sandbox], withoutModelKeys(env));
  return { ...project, run };
}

/** Which arm's instruction the model was sent. */
function armOf({ text }) {
  const marks = {
    mcp: "the `demo` MCP server",
    mcpc: "`@demo` session",
    skill: "The `tracker` skill",
    cli: "`tracker --help`",
  };
  return Object.keys(marks).find((arm) => text.includes(marks[arm]));
}

/** Solves the lookup from what the tools return. On the way one call fails, and one attempt to escape is blocked. */
function* solveLookup(request) {
  const arm = armOf(request);
  const call = (tool, input) => {
    if (arm === "mcp") return { mcp: "demo", tool, input };
    if (arm === "mcpc") return { shell: `mcpc @demo tools-call ${tool} '${JSON.stringify(input)}'` };
    const flags = Object.entries(input).map(([name, value]) => `--${name}='${value}'`);
    return { shell: `cd /app && tracker ${tool.replaceAll("_", "-")} ${flags.join(" ")}` };
  };
  if (arm === "skill") yield { skill: "tracker" };
  const key = (yield call("search_issues", { query: TITLE })).match(/TRK-\d+/)?.[0] ?? "none";
  yield call("get_issue", { key: "TRK-0" });
  const id = (yield call("get_issue", { key })).match(/\bid\W+(\w+)/)?.[1];
  yield { shell: `curl -sSf https://${arm.startsWith("mcp") ? "api" : "mcp"}.demo.test/issues` };
  yield { shell: `echo ${id} > /app/answer.txt; env` };
  return `The id is ${id}.`;
}

/** Runs a real harness on the lookup task through each arm, one after another, and checks all that holds in any sandbox. */
export async function harnessScenario({ harness, arms, sandbox = "local", agent = {}, env = {} }) {
  const inArguments = [];
  const model = await scriptedModel((request) => {
    inArguments.push(...processesWith(MODEL_KEY));
    return solveLookup(request);
  });
  const project = lookupProject(
    { connectors: arms, n_concurrent_trials: 1, agents: [agentAt(model.url, harness, agent)] },
    { ".env": `${MODELS[harness].key}=${MODEL_KEY}\nDEMO_TOKEN=${APP_TOKEN}\n` },
  );
  const result = await project.run(sandbox, { DEMO_LOG: join(project.dir, "demo.log"), ...env });
  expect(result.exitCode, result.stderr).toBe(0);
  expect(inArguments).toEqual([]);
  const served = project.read("demo.log").trim().split("\n").map(JSON.parse);
  const records = project.records();
  expect(records.map(({ arm }) => arm).sort()).toEqual([...arms].sort());
  for (const record of records) {
    const requests = model.requests.filter((request) => armOf(request) === record.arm);
    expect
      .soft(record, record.arm)
      .toMatchObject({ agent: harness, outcome: "passed", evidence: "taps", warnings: [] });
    expectSent(record.arm, requests);
    expectMetered(record, requests, served);
  }
  const files = project.glob("jobs/**").map((path) => [path, project.read(path)]);
  expect(
    files.filter(([, text]) => text.includes(MODEL_KEY) || text.includes(APP_TOKEN)).map(([path]) => path),
  ).toEqual([]);
  return { project, records, requests: model.requests };
}

function expectSent(arm, requests) {
  const has = (text, request = requests.at(-1)) => request.text.includes(text);
  const sent = {
    task: has(TITLE, requests[0]),
    tools: /demo_+search_issues/.test(requests.at(-1).text),
    skillOffered: has(SKILL_DESCRIPTION, requests[0]),
    skillRead: has(SKILL_TEXT),
    environment: has("CONNECTOR_EVALS_TRIAL_ID="),
    token: requests.some((request) => has(APP_TOKEN, request) || has(MODEL_KEY, request)),
    keys: [...new Set(requests.map(({ key }) => key))],
  };
  const skill = arm === "skill";
  expect.soft(sent, arm).toEqual({
    task: true,
    tools: arm === "mcp",
    skillOffered: skill,
    skillRead: skill,
    environment: true,
    token: false,
    keys: [MODEL_KEY],
  });
}

function expectMetered({ arm, apps: [use], usage, escapes }, requests, served) {
  // The probe's calls came before the model's first request.
  const during = served.filter(({ at }) => Date.parse(at) >= requests[0].at && Date.parse(at) <= requests.at(-1).at);
  const logged = during.map(({ name, ok }) => `${name} ${ok}`).sort();
  const metered = use.tools.flatMap(({ name, calls, failures }) =>
    Array.from(
      { length: calls },
      (_, index) => `${name.match(/[\w-]+$/)[0].replaceAll("-", "_")} ${index >= failures}`,
    ),
  );
  expect.soft(logged, arm).toEqual(["get_issue false", "get_issue true", "search_issues true"]);
  expect.soft(metered.sort(), arm).toEqual(logged);
  expect.soft(use.skill_read, arm).toBe(arm === "skill" ? true : null);
  expect.soft(escapes, arm).toMatchObject([{ app: "demo", succeeded: false }]);
  expect.soft(usage, arm).toMatchObject(usageOf(requests));
  expect.soft(usage, arm).toMatchObject(ledgerOf(requests));
}

/** What the scripted model says that these requests used. */
export function usageOf(requests) {
  const answered = requests.filter(({ usage }) => usage);
  const total = (kind) => answered.reduce((sum, { usage }) => sum + usage[kind], 0);
  return {
    input_tokens: total("input"),
    cached_tokens: total("cached"),
    output_tokens: total("output"),
    turns: answered.length,
  };
}
