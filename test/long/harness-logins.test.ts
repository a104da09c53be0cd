import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL_KEY, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { tempProject } from "../support/project.ts";
import { serve } from "../support/server.ts";
import { taskFiles } from "../support/shop.ts";

const DOMAINS = [
  "amazonaws.com",
  "api.aws",
  "anthropic.com",
  "openai.com",
  "chatgpt.com",
  "googleapis.com",
  "azure.com",
  "nvidia.com",
];
// These keep the clouds' libraries from asking the machine for its own credentials.
const NO_METADATA = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };
const AWS_KEYS = {
  AWS_ACCESS_KEY_ID: "AKIAMADEUP0000000000",
  AWS_SECRET_ACCESS_KEY: MODEL_KEY,
  AWS_REGION: "eu-west-1",
};
const BEDROCK_MODEL = "bedrock/eu.anthropic.claude-sonnet-4-6";
const claude = { name: "claude-code", model_name: "anthropic/claude-sonnet-4-6" };

function token(exp) {
  const claims = { exp, "https://api.openai.com/auth": { chatgpt_account_id: "a", chatgpt_plan_type: "plus" } };
  return [{ alg: "none" }, claims, "x"]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
}
const tokens = (exp) => ({ id_token: token(exp), access_token: token(exp), refresh_token: MODEL_KEY, account_id: "a" });
const LOGIN_ANSWERS = {
  "/tokeninfo": { expires_in: 3600, scope: "email" },
  "/v1internal:loadCodeAssist": { currentTier: { id: "standard-tier" }, cloudaicompanionProject: "p" },
  "/oauth/token": tokens(4e9),
  "/backend-api/wham/accounts/check": {
    accounts: [{ id: "a", workspace_backend_origin: "https://chatgpt.com", account_routing_override: "NO_CONSTRAINT" }],
  },
};

test.each([
  {
    login: "Bedrock",
    agent: { ...claude, model_name: BEDROCK_MODEL },
    env: AWS_KEYS,
    reaches: [/^bedrock-runtime.eu-west-1.amazonaws.com\/model\/.*invoke-with-response-stream/],
  },
  {
    login: "Bedrock",
    agent: { name: "opencode", model_name: BEDROCK_MODEL },
    env: AWS_KEYS,
    reaches: [/^bedrock-runtime.eu-west-1.amazonaws.com\/model\/.*converse/],
  },
  {
    login: "Bedrock",
    agent: {
      name: "codex",
      model_name: "openai.gpt-5.5",
      env: { AWS_BEARER_TOKEN_BEDROCK: MODEL_KEY, AWS_REGION: "us-east-2" },
      kwargs: { config: { model_provider: "amazon-bedrock" } },
    },
    reaches: [/^bedrock-mantle.us-east-2.api.aws\/.*responses/],
  },
  {
    login: "ChatGPT, with a token that has expired",
    agent: { name: "codex", model_name: "openai/gpt-5.5" },
    file: { tokens: tokens(1), last_refresh: "2020-01-01T00:00:00Z" },
    reaches: [/^auth.openai.com\/oauth\/token/, /^chatgpt.com\/backend-api\/codex\/responses/],
  },
  {
    login: "a subscription",
    agent: claude,
    env: { CLAUDE_CODE_OAUTH_TOKEN: MODEL_KEY },
    reaches: [/^api.anthropic.com\/v1\/messages/],
  },
  {
    login: "Vertex",
    agent: {
      ...claude,
      env: { CLAUDE_CODE_USE_VERTEX: "1", CLAUDE_CODE_SKIP_VERTEX_AUTH: "1", ANTHROPIC_VERTEX_PROJECT_ID: "p" },
    },
    reaches: [/^us-east5-aiplatform.googleapis.com\/v1\/projects\/p\//],
  },
  {
    login: "Vertex",
    agent: { name: "gemini-cli", model_name: "vertex_ai/gemini-3.8-flash", env: { GOOGLE_API_KEY: MODEL_KEY } },
    reaches: [/^aiplatform.googleapis.com\/.*gemini-3.8-flash:streamGenerateContent/],
  },
  {
    login: "a Google account",
    agent: { name: "gemini-cli", model_name: "gemini/gemini-3.8-flash" },
    file: { access_token: MODEL_KEY, refresh_token: MODEL_KEY, expiry_date: 4e12 },
    fileVariable: "GEMINI_OAUTH_CREDS_PATH",
    reaches: [/^cloudcode-pa.googleapis.com\/v1internal:streamGenerateContent/],
  },
  {
    login: "Foundry",
    agent: {
      ...claude,
      env: { CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_RESOURCE: "shop", ANTHROPIC_FOUNDRY_API_KEY: MODEL_KEY },
    },
    reaches: [/^shop.services.ai.azure.com\/anthropic\/v1\/messages/],
  },
  {
    login: "Azure",
    agent: { name: "opencode", model_name: "azure/gpt-5.5" },
    env: { AZURE_RESOURCE_NAME: "shop", AZURE_API_KEY: MODEL_KEY },
    reaches: [/^shop.openai.azure.com\/openai\//],
  },
  {
    login: "a provider that only Harbor's table has",
    agent: { name: "opencode", model_name: "nvidia/some-model" },
    env: { NVIDIA_API_KEY: MODEL_KEY },
    reaches: [/^integrate.api.nvidia.com\/v1\/chat/],
  },
])("under no-network, $agent.name reaches its model through $login", async (row) => {
  const { agent, env, file, fileVariable = "CODEX_AUTH_JSON_PATH", reaches } = row;
  // It refuses every call of the model, in a way that no harness tries again.
  const cloud = await serve((request, response) => {
    const answer = LOGIN_ANSWERS[request.url];
    response.writeHead(answer ? 200 : 400, { "content-type": "application/json" });
    response.end(JSON.stringify(answer ?? { message: "Made up." }));
  });
  cloud.server.on("upgrade", (_, socket) => socket.end("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n"));
  const hosts = DOMAINS.flatMap((domain) => [domain, `*.${domain}`]);
  const project = tempProject({
    "apps/.keep": "",
    "auth.json": JSON.stringify(file ?? {}),
    ...taskFiles("a", { apps: [], toml: `${NO_NETWORK}[agent]\ntimeout_sec = 90` }),
    "configs/study.yaml": JSON.stringify({
      connector: "none",
      tasks: ["tasks"],
      max_retries: 0,
      routes: Object.fromEntries(hosts.map((host) => [host, `http://127.0.0.1:${cloud.port}`])),
      agents: [{ ...agent, env: { ...NO_METADATA, ...agent.env } }],
    }),
  });
  const ambient = { ...env, ...(file && { [fileVariable]: join(project.dir, "auth.json") }) };
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys(ambient));

  const reached = cloud.seen.map(({ headers, url }) => headers.host + url);
  expect(reached, stderr).toEqual(expect.arrayContaining(reaches.map((pattern) => expect.stringMatching(pattern))));
  const isExposed = env === AWS_KEYS || file !== undefined || "CLAUDE_CODE_USE_VERTEX" in (agent.env ?? {});
  expect(stderr.includes("real key goes into the sandbox"), stderr).toBe(isExposed);
  if (!isExposed) expect(JSON.stringify(cloud.seen.map(({ headers }) => headers))).toContain(MODEL_KEY);
  // With a ChatGPT login codex would use zstd, which the gateway cannot read under every version of Node.
  expect(cloud.seen.flatMap(({ headers }) => headers["content-encoding"] ?? [])).toEqual([]);
  // A ChatGPT account's own connectors are at /ps/mcp.
  expect(reached.filter((url) => url.endsWith("/mcp"))).toEqual([]);
  expect(project.glob("jobs/**/requests.jsonl").map(project.read)).toEqual([expect.not.stringContaining('"blocked"')]);
});
