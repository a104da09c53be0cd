import { expandAll } from "../base/references.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { Variables } from "../project/model.ts";
import { MODEL_PROVIDERS } from "../secrets/model-providers.ts";
import type { Harness } from "./harness.ts";

/** How a harness reaches its model. */
export interface ModelConnection {
  /** Absent where only Harbor can tell. */
  url: string | undefined;
  /** What a login to a cloud or a subscription needs besides. */
  loginUrls: string[];
  /** The address comes from the user's environment, so the config does not show it. */
  inherited: boolean;
  /** The model is served by the harness's own provider. */
  direct: boolean;
  /** A variable that has to be set, and is not. */
  missingKey: string | undefined;
  env: Variables;
}

/** The harnesses refuse to start without a key, even for a server that asks for none. */
const NO_KEY = "no-key-needed";
const OWN_CREDENTIALS = /"(apiKey|baseURL|base_url|openai_base_url|env_key|apiKeyHelper)":/;

/** `agent` has its references filled in, but for secrets. `ambient` is the user's environment, which Harbor also reads. */
export function modelConnection(agent: AgentSettings, harness: Harness, ambient: Variables): ModelConnection {
  const [prefix = "", ...rest] = (agent.model_name ?? "").split("/");
  const name = rest.length > 0 && !agent.skip_model_parsing ? prefix : harness.provider;
  const provider = MODEL_PROVIDERS.get(name ?? "");
  const env = { ...ambient, ...agent.env };
  const firstIn = (set: Variables | undefined, names: string[]): string | undefined =>
    names.map((name) => set?.[name]).find(Boolean);
  const urlVariables = provider?.urlVariables ?? [`${prefix.toUpperCase()}_BASE_URL`, harness.urlVariable];
  const configured = agent.base_url ?? firstIn(agent.env, [...urlVariables, harness.urlVariable]);
  const isNative = name !== undefined && name === harness.provider;
  const ownServer = configured ?? firstIn(ambient, isNative ? [harness.urlVariable, ...urlVariables] : urlVariables);
  const keys = agent.model_api_key_name
    ? [agent.model_api_key_name]
    : [...(provider?.keys ?? [`${prefix.toUpperCase()}_API_KEY`]), ...(isNative ? harness.logins : [])];
  const hasKey =
    keys.some((key) => env[key]) ||
    (!agent.model_api_key_name &&
      (Boolean(agent.env?.[harness.keyVariable]) || OWN_CREDENTIALS.test(JSON.stringify(agent.kwargs ?? {}))));
  const own = expandAll(agent.env ?? {}, ({ name, fallback }) => ambient[name] ?? fallback);
  const login = { provider: name ?? prefix, own, env: { ...ambient, ...own }, kwargs: agent.kwargs ?? {} };
  const loginUrls = harness.loginUrls(login);
  const origin = loginUrls.length === 0 ? provider?.origin : undefined;
  const needsKey = agent.model_api_key_name !== undefined || (origin !== undefined && ownServer === undefined);
  // For some providers that a harness knows by itself, Harbor passes it no key.
  const isLeftToHarness = !harness.provider && !provider && ownServer === undefined && loginUrls.length === 0;
  const passedOn = isLeftToHarness ? keys.filter((key) => ambient[key] && !agent.env?.[key]) : [];
  return {
    url: ownServer ?? origin,
    loginUrls,
    inherited: configured === undefined && ownServer !== undefined,
    direct: isNative && origin !== undefined && (ownServer ?? origin).replace(/\/$/, "") === origin,
    missingKey: needsKey && !hasKey ? (keys.find((key) => key === harness.keyVariable) ?? keys[0]) : undefined,
    // Without this, Harbor would fall back on another provider's key and send that.
    env:
      ownServer !== undefined && !hasKey
        ? { [harness.keyVariable]: NO_KEY }
        : Object.fromEntries(passedOn.map((key) => [key, `\${${key}}`])),
  };
}
