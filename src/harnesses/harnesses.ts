import { SERVER_START_SECONDS } from "../guest/layout.ts";
import { traitVariables } from "../guest/mcp-traits.ts";
import { EXAMPLE_MODEL } from "./example.ts";
import { claudeCodeLogin, codexLogin, type Login, opencodeLogin } from "./logins.ts";

/** An agent program that the toolbox installs, and what makes it fair and quiet in a trial. */
export interface Harness {
  npm: string;
  version: string;
  /** Its subclass of Harbor's adapter, as module:Class in the bridge's harnesses/. */
  adapter: string;
  exampleModel: string;
  /** The provider of a model whose name has none. */
  provider?: string;
  /** Where it reads a key and an address, if the provider's own variables are not set. */
  keyVariable: string;
  urlVariable: string;
  /** Variables that log it in to its own provider without an API key. */
  logins: string[];
  /** The servers that it needs, if the agent logs in to a cloud or a subscription with hosts of its own. */
  loginUrls(login: Login): string[];
  /** `direct`: the model is served by the harness's own provider. The config's `env` wins. */
  env(direct: boolean): Record<string, string>;
  /** The kwarg that holds its own configuration, and our defaults there. The config's win. */
  native?: { kwarg: string; defaults: Record<string, unknown> };
  /** Of a tool's result with both text and `structuredContent`, the one part that its model gets. */
  resultPart?: "text" | "structured";
  /** What changes cost: variables, those that Harbor also takes from the user's environment, and native keys. */
  costly: { env: string[]; inherited: string[]; native: string[] };
}

const MCP_WAIT_MS = SERVER_START_SECONDS * 1000;

export const HARNESSES: Map<string, Harness> = new Map(
  Object.entries<Harness>({
    "claude-code": {
      npm: "@anthropic-ai/claude-code",
      version: "2.1.358",
      adapter: "claude_code:ToolboxClaudeCode",
      exampleModel: EXAMPLE_MODEL,
      provider: "anthropic",
      keyVariable: "ANTHROPIC_API_KEY",
      urlVariable: "ANTHROPIC_BASE_URL",
      logins: ["ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
      loginUrls: claudeCodeLogin,
      env: (direct) => ({
        CLAUDE_CODE_MCP_STARTUP_WAIT_MS: String(MCP_WAIT_MS),
        MCP_TIMEOUT: String(MCP_WAIT_MS),
        // Deferred schemas are what its users get, but only Anthropic's own API is sure to take them.
        ENABLE_TOOL_SEARCH: String(direct),
      }),
      resultPart: "structured",
      costly: {
        env: ["ENABLE_TOOL_SEARCH", "MAX_MCP_OUTPUT_TOKENS", "BASH_MAX_OUTPUT_LENGTH", "DISABLE_PROMPT_CACHING"],
        inherited: [
          "CLAUDE_CODE_MAX_TURNS",
          "CLAUDE_CODE_EFFORT_LEVEL",
          "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
          "CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING",
          "MAX_THINKING_TOKENS",
        ],
        native: [],
      },
    },
    codex: {
      npm: "@openai/codex",
      version: "0.177.4",
      adapter: "codex:ToolboxCodex",
      exampleModel: "openai/gpt-5.5",
      provider: "openai",
      keyVariable: "OPENAI_API_KEY",
      urlVariable: "OPENAI_BASE_URL",
      logins: ["CODEX_API_KEY", "CODEX_AUTH_JSON_PATH", "CODEX_FORCE_AUTH_JSON"],
      loginUrls: codexLogin,
      env: () => traitVariables("legacy-over-http", "always-lists-tools"),
      native: {
        kwarg: "config",
        defaults: {
          mcp_optional_startup_grace_ms: MCP_WAIT_MS,
          // An image's /etc/profile would reset PATH, and with it the shims and the toolbox.
          allow_login_shell: false,
          features: { plugins: false, omit_skill_descriptions: false },
          analytics: { enabled: false },
        },
      },
      costly: { env: [], inherited: [], native: ["features", "model_reasoning_effort", "tool_output_token_limit"] },
    },
    opencode: {
      npm: "opencode-ai",
      version: "1.19.5",
      adapter: "opencode:ToolboxOpenCode",
      exampleModel: "openrouter/deepseek/deepseek-v4-flash",
      keyVariable: "OPENAI_API_KEY",
      urlVariable: "OPENAI_BASE_URL",
      logins: [],
      loginUrls: opencodeLogin,
      env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", ...traitVariables("legacy") }),
      resultPart: "text",
      // A title costs a model call that its log leaves out.
      // Snapshots would copy the workspace into the logs at each step.
      native: { kwarg: "opencode_config", defaults: { agent: { title: { disable: true } }, snapshot: false } },
      costly: { env: [], inherited: [], native: ["agent", "compaction", "tools"] },
    },
  }),
);
