// The servers behind each harness's logins to clouds and subscriptions. Harbor names none of them.
import type { Variables } from "../project/model.ts";
import { isOn, readLoginFile } from "./login-file.ts";

export interface Login {
  /** From the model's name. */
  provider: string;
  /** The agent's `env`, all of which reaches the harness. */
  own: Variables;
  /** With the user's environment, for the few variables that Harbor passes on from there. */
  env: Variables;
  kwargs: Record<string, unknown>;
}

const BEDROCK = ["bedrock", "amazon-bedrock"];
const DEFAULT_AWS_REGION = "us-east-1";

export function claudeCodeLogin({ provider, own, env }: Login): string[] {
  const region = env.AWS_REGION || DEFAULT_AWS_REGION;
  const mantle = isOn(own.CLAUDE_CODE_USE_MANTLE) ? [own.ANTHROPIC_BEDROCK_MANTLE_BASE_URL || mantleUrl(region)] : [];
  if (BEDROCK.includes(provider) || isOn(env.CLAUDE_CODE_USE_BEDROCK) || env.AWS_BEARER_TOKEN_BEDROCK) {
    const regions = [...new Set([region, env.ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION || region])];
    const runtimes = own.ANTHROPIC_BEDROCK_BASE_URL ? [own.ANTHROPIC_BEDROCK_BASE_URL] : regions.map(runtimeUrl);
    // It looks up the account's inference profiles at `bedrock`.
    return [...runtimes, awsUrl("bedrock", region), ...mantle, ...roleUrls(env, region)];
  }
  if (isOn(own.CLAUDE_CODE_USE_VERTEX)) {
    const ofModels = Object.entries(own).flatMap(([name, value]) => (name.startsWith("VERTEX_REGION_") ? value : []));
    return vertexUrls(own.ANTHROPIC_VERTEX_BASE_URL, [own.CLOUD_ML_REGION || "us-east5", ...ofModels]);
  }
  if (isOn(own.CLAUDE_CODE_USE_FOUNDRY)) {
    return azureUrls(own.ANTHROPIC_FOUNDRY_BASE_URL, own.ANTHROPIC_FOUNDRY_RESOURCE, "services.ai.azure.com");
  }
  return mantle;
}

export function codexLogin({ own, env, kwargs: { config } }: Login): string[] {
  const provider = textAt(config, "model_provider") ?? "";
  if (provider.startsWith("amazon-bedrock")) {
    const configured = textAt(config, "model_providers", provider, "aws", "region");
    const region = configured || own.AWS_REGION || own.AWS_DEFAULT_REGION || DEFAULT_AWS_REGION;
    return [provider.endsWith("-runtime") ? runtimeUrl(region) : mantleUrl(region), ...roleUrls(own, region)];
  }
  // A login file may hold just an API key.
  if (textAt(readLoginFile(env), "tokens", "access_token") === undefined) return [];
  const backend = textAt(config, "chatgpt_base_url") ?? "https://chatgpt.com";
  // The backend sends a government workspace on to the second. The third renews the token.
  return [backend, "https://gov.chatgpt.com", "https://auth.openai.com"];
}

export function opencodeLogin({ provider, own, env, kwargs }: Login): string[] {
  const name = BEDROCK.includes(provider) ? "amazon-bedrock" : provider;
  const option = (key: string): string | undefined => textAt(kwargs.opencode_config, "provider", name, "options", key);
  if (name === "amazon-bedrock") {
    const region = option("region") || env.AWS_REGION || DEFAULT_AWS_REGION;
    // The model decides which of the two serves it.
    return [option("endpoint") ?? runtimeUrl(region), mantleUrl(region), ...roleUrls(env, region)];
  }
  if (name.startsWith("google-vertex")) {
    const named = option("location") || own.GOOGLE_VERTEX_LOCATION || own.GOOGLE_CLOUD_LOCATION || own.VERTEX_LOCATION;
    return vertexUrls(undefined, named ? [named] : ["us-central1", "global"]);
  }
  if (name === "azure")
    return azureUrls(undefined, option("resourceName") || env.AZURE_RESOURCE_NAME, "openai.azure.com");
  return name === "opencode" ? ["https://opencode.ai"] : [];
}

function awsUrl(service: string, region: string): string {
  return `https://${service}.${region}.amazonaws.com`;
}

function runtimeUrl(region: string): string {
  return awsUrl("bedrock-runtime", region);
}

function mantleUrl(region: string): string {
  return `https://bedrock-mantle.${region}.api.aws`;
}

/** A role, which a profile may name too, is exchanged for keys first. */
function roleUrls({ AWS_ROLE_ARN, AWS_PROFILE }: Variables, region: string): string[] {
  return AWS_ROLE_ARN || AWS_PROFILE ? [awsUrl("sts", region)] : [];
}

function vertexUrls(override: string | undefined, locations: string[]): string[] {
  const urlOf = (location: string): string => {
    if (location === "us" || location === "eu") return `https://aiplatform.${location}.rep.googleapis.com`;
    return `https://${location === "global" ? "" : `${location}-`}aiplatform.googleapis.com`;
  };
  // Google's library gets a user's tokens from the first, and a service account's from either.
  const tokens = ["https://oauth2.googleapis.com", "https://www.googleapis.com"];
  return [...(override ? [override] : locations.map(urlOf)), ...tokens];
}

function azureUrls(override: string | undefined, resource: string | undefined, domain: string): string[] {
  if (override) return [override];
  return resource ? [`https://${resource}.${domain}`] : [];
}

function textAt(settings: unknown, ...path: string[]): string | undefined {
  const value = path.reduce((table, key) => (table as Record<string, unknown> | null | undefined)?.[key], settings);
  return typeof value === "string" ? value : undefined;
}
