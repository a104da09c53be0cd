import { expect, test } from "vitest";
import { createModelKeys } from "../../src/gateway/credential/model-keys.ts";
import { CLI_ENVIRONMENT } from "../../src/plan/job-config.ts";
import { replaceInText } from "../../src/secrets/replacer.ts";
import { keyNotice, modelAccess } from "../../src/trial/model-access.ts";
import { specOf } from "../gateway/support.ts";

const KEY = "sk-made-up-4Rt7Yb2Nc5Vd9Kf3Hj6P";
const OPENAI = "https://api.openai.com";
const OLLAMA = "http://localhost:11434/v1";

/** What a text becomes on its way into the agent's sandbox, and what the run says as it starts. */
function accessOf(agent, env, modelUrls = [OPENAI]) {
  const config = { model_name: "openai/gpt-5.5", ...agent };
  const services = {
    agents: [{ config, modelUrls }],
    study: { config: { agents: [config] }, project: { env } },
    plan: { variables: { secrets: new Map([["SHOP_TOKEN", { apps: ["shop"] }]]) } },
    sandboxes: { forTask: () => ({ environment: { import_path: CLI_ENVIRONMENT } }) },
    exposed: new Set(),
    gateway: {},
  };
  const kind = { services, agentIndex: 0, job: { appCells: [] }, task: { harborEnv: [], scriptEnv: {} } };
  const models = modelAccess(kind, { reveal: (variables) => variables });
  const replacer = createModelKeys(specOf({ models, openUrls: modelUrls })).hide([]);
  return {
    urls: models.urls,
    hide: (text) => (replacer ? replaceInText(replacer, text) : text),
    notice: keyNotice(services, [kind]),
  };
}

const codex = (config) => ({ name: "codex", kwargs: { config } });
const opencode = (provider) => ({ name: "opencode", kwargs: { opencode_config: { provider } } });

test.each([
  ["codex's settings", codex({ model_providers: { ollama: { base_url: OLLAMA } } }), {}],
  ["opencode's settings", opencode({ ollama: { options: { baseURL: OLLAMA } } }), {}],
  ["the user's shell", { name: "codex", base_url: OPENAI }, { OPENAI_BASE_URL: OLLAMA }],
])("a local server in %s that the agent does not use lets no key in", (_, agent, env) => {
  expect(accessOf(agent, { OPENAI_API_KEY: KEY, ...env }).hide(KEY)).not.toBe(KEY);
});

test("the gateway reads the server of the provider in use, also under another name, and of no other", () => {
  const [used, other] = ["https://proxy.test/v1beta", "https://other.test/v1"];
  const urlsOf = (model_name, provider) => accessOf({ ...opencode(provider), model_name }, {}, []).urls;
  const google = { options: { baseURL: used } };
  expect(urlsOf("gemini/gemini-3.8-flash", { google, other: { options: { baseURL: other } } })).toEqual([used]);
  expect(urlsOf("gemini-3.8-flash", { google })).toEqual([used]);
});

test("a server in the sandbox that the agent does use gets the key itself", () => {
  const agent = codex({ model_provider: "own", model_providers: { own: { base_url: OLLAMA } } });
  expect(accessOf(agent, { OPENAI_API_KEY: KEY }).hide(KEY)).toBe(KEY);
});

test.each([
  ["AI21_API_KEY", codex({ model_provider: "own", model_providers: { own: { env_key: "AI21_API_KEY" } } })],
  ["PROXY_PASS", opencode({ openai: { options: { headers: { Authorization: "Bearer {env:PROXY_PASS}" } } } })],
])("settings that name the key's variable %s stay as they are, and its value is hidden", (name, agent) => {
  const { hide } = accessOf(agent, { [name]: KEY });
  const settings = JSON.stringify(agent.kwargs);
  expect(hide(settings)).toBe(settings);
  expect(hide(KEY)).not.toBe(KEY);
});

test("a key under a name of the agent's own is announced, until model_api_key_name has it", () => {
  const env = { MY_KEY: KEY, SHOP_TOKEN: "shop_8Rw2nK5vQx1d" };
  const agent = { import_path: "own:Agent", env: { SHOP_TOKEN: "${SHOP_TOKEN}", MY_KEY: "${MY_KEY}" } };
  expect(accessOf(agent, env).notice).toMatch(/own:Agent has MY_KEY.*model_api_key_name/);
  const named = accessOf({ ...agent, model_api_key_name: "MY_KEY" }, env);
  expect([named.notice, named.hide(KEY) === KEY]).toEqual([undefined, false]);
});
