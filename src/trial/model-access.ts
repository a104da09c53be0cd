import { isLoopback } from "../base/addresses.ts";
import { distinct, mapValues } from "../base/collections.ts";
import { hostOfUrl } from "../base/hosts.ts";
import { memoize } from "../base/memoize.ts";
import { expandAll, referencesIn } from "../base/references.ts";
import { CLIENT_ENV } from "../gateway/client-setup.ts";
import type { ModelAccess, ModelKey } from "../gateway/spec.ts";
import { HARNESSES } from "../harnesses/harnesses.ts";
import { CLI_DOCKER, CLI_ENVIRONMENT, verifierVariables } from "../plan/job-config.ts";
import type { Job } from "../plan/plan.ts";
import { isAddress } from "../prepare/agents.ts";
import { isReferenceAgent } from "../project/flags.ts";
import type { Variables } from "../project/model.ts";
import { judgeUrls, MODEL_KEY, urlsOfKey } from "../secrets/model-providers.ts";
import { credentialsIn, isCredentialHeader, isSecretVariable } from "../secrets/names.ts";
import { cleanToken, isWorthHiding } from "../secrets/shape.ts";
import type { Services, TrialKind } from "./context.ts";
import { createTrialSecrets, type TrialSecrets } from "./secrets.ts";

/** `obstacle` says why a key goes into the sandbox all the same. */
type Access = ModelAccess & { obstacle?: string };

const NONE: Access = { urls: [], keys: [] };
const AWS = /\.(amazonaws\.com|api\.aws)(\/|$)/;
const RENEWS_TOKENS = /^https:\/\/(oauth2|auth)\./;
const OWN_TLS = /_CLIENT_CERT$|^NODE_TLS_REJECT_UNAUTHORIZED$/;
const ADDRESS_SETTING = /(base_?url|api_?base|endpoint)$/i;
const JUDGE_ADDRESS = /(JUDGE|LLM|MODEL)\w*(URL|BASE|ENDPOINT)$|^(BASE_URL|API_BASE)$/;
/** As in codex's `env_key = "MY_KEY"`, opencode's `Bearer {env:MY_KEY}`, and Harbor's own `${MY_KEY}`. */
const NAMED_KEY = /^(?:Bearer +)?(?:\{env:|\$\{)?([A-Za-z_]\w*)\}?$/;
const REFERENCE = /\$\{|\{(env|file):/;
/** In codex's and opencode's settings, which may describe more providers than the agent uses. */
const PROVIDER_TABLE = /^(model_providers|provider)$/;
/** Harbor renames these for opencode. */
const PROVIDER_ALIASES = new Map(Object.entries({ gemini: "google", bedrock: "amazon-bedrock" }));

/** The model servers that a trial's agent, judges and scripts use, and the keys that the gateway adds for each. */
export function modelAccess(kind: TrialKind, secrets: Pick<TrialSecrets, "reveal">): ModelAccess {
  const parts = [agentAccess(kind.services, kind.agentIndex), ...taskAccess(kind, secrets)];
  const { study, exposed } = kind.services;
  const given = [...exposed].map((name) => cleanToken(study.project.env[name] ?? ""));
  const keys = parts.flatMap((part) => part.keys).filter(({ value }) => !given.includes(value));
  return { urls: distinct([...parts, ...keys].flatMap(({ urls }) => urls)), keys };
}

/** Says where no placeholder can stand for a model's key, if there is such a place in the run. */
export function keyNotice(services: Services, trials: Omit<TrialKind, "services">[]): string | undefined {
  const agents = services.agents.map((_, index) => agentAccess(services, index));
  const secretsOf = memoize((job: Job) => createTrialSecrets(job, services));
  const obstacles = trials.flatMap((kind) => {
    const parts = [agents[kind.agentIndex] ?? NONE, ...taskAccess(kind, secretsOf(kind.job))];
    if (parts.every(({ keys, obstacle }) => keys.length === 0 && obstacle === undefined)) return [];
    if (services.gateway === undefined) return `${services.study.config.environment_type} has no gateway`;
    const { import_path } = services.sandboxes.forTask(kind.task).environment;
    if (import_path !== CLI_ENVIRONMENT && import_path !== CLI_DOCKER)
      return "a task's image cannot run the gateway's client";
    return parts.flatMap(({ obstacle }) => obstacle ?? []);
  });
  if (obstacles.length === 0) return undefined;
  return `A model's real key goes into the sandbox, since ${distinct(obstacles).join(", and ")}. Calls that the gateway cannot read are counted by the harness, and no budget cuts them off.`;
}

function agentAccess({ agents, study, plan }: Services, index: number): Access {
  const { name = "", import_path = "" } = study.config.agents[index] ?? {};
  const agent = agents[index];
  if (agent === undefined || isReferenceAgent(agent.config)) return NONE;
  const { config, modelUrls, keyNames = [] } = agent;
  const ambient = study.project.env;
  const own = expandAll(config.env ?? {}, (reference) => ambient[reference.name] ?? reference.fallback);
  const env = mapValues({ ...ambient, ...own }, cleanToken);
  const because = (reason: string): string => `${name || import_path} ${reason}`;
  const ownTls = Object.keys(own).find((variable) => OWN_TLS.test(variable) || CLIENT_ENV[variable]?.startsWith("/"));
  if (ownTls !== undefined) return { ...NONE, obstacle: because(`has its own ${ownTls}`) };

  const harness = HARNESSES.get(name);
  const loginFile = harness?.readLoginFile?.(env);
  const settings = settingsOf([config.kwargs, loginFile]);
  const chosen = [config.model_name ?? "", ...settings.filter(([key]) => /model/.test(key)).map(([, value]) => value)]
    .map((model) => model.split("/")[0] ?? "")
    .flatMap((provider) => [provider, PROVIDER_ALIASES.get(provider)]);
  const isUnsaid = harness?.provider === undefined && !config.model_name?.includes("/");
  const isUsed = (provider: string): boolean => isUnsaid || chosen.includes(provider);
  const addresses = [
    ...Object.entries(own).filter(([variable]) => variable.startsWith(prefixOf(config.model_name))),
    ...settingsOf([config.kwargs, loginFile], isUsed),
  ]
    .filter(([key, value]) => ADDRESS_SETTING.test(key) && isAddress(value))
    .map(([, url]) => url);
  // A signature covers the headers, so such a request is passed on untouched.
  const signed = env.AWS_BEARER_TOKEN_BEDROCK ? [] : modelUrls.filter((url) => AWS.test(url));
  const renewing = modelUrls.filter((url) => RENEWS_TOKENS.test(url));
  const urls = [...modelUrls, ...addresses].filter((url) => !signed.includes(url) && !renewing.includes(url));

  const names = [
    ...[config.model_api_key_name ?? [], keyNames, harness?.keyVariable ?? [], "AWS_BEARER_TOKEN_BEDROCK"].flat(),
    ...(harness?.logins.filter(isSecretVariable) ?? []),
    ...Object.keys(env).filter(
      (variable) => variable.startsWith(prefixOf(config.model_name)) && variable.endsWith("_API_KEY"),
    ),
    ...settings.flatMap(([key, value]) =>
      isCredentialHeader(key) || /key$/i.test(key) ? (NAMED_KEY.exec(value)?.[1] ?? []) : [],
    ),
  ];
  const written = settings
    .flatMap(([key, value]) => credentialsIn({ [key]: value }))
    .filter((value) => !REFERENCE.test(value) && !(value in env));
  // A loopback address that only the user's shell names would pass for a server in the sandbox, and let the key in.
  const isForAgent = (url: string): boolean =>
    urls.length === 0 || !isLoopback(hostOfUrl(url).host) || [...urls, ...Object.values(own)].includes(url);
  const keys = [
    ...Object.entries(env).flatMap(([variable, value]) => {
      const usual = urlsOfKey(variable, env).filter(isForAgent);
      return usual.length > 0 || names.includes(variable) ? [{ value, urls: [...urls, ...usual] }] : [];
    }),
    // A login that renews itself sends its tokens in bodies, and reads them too.
    ...(renewing.length > 0 ? [] : written).map((value) => ({ value: value.replace(/^Bearer +/i, ""), urls })),
  ];
  // A made-up key for a local server may be a word that the model's name has too.
  const isKey = ({ value }: Pick<ModelKey, "value">): boolean =>
    ![config.model_name, ...urls].join(" ").includes(value);
  const worthHiding = keys.filter((key) => isWorthHiding(key.value) && isKey(key));
  // Vertex also takes an API key, for Google's own models.
  const hasVertexKey = loginFile === undefined && env.GOOGLE_API_KEY && config.model_name?.includes("gemini");
  const isGuarded = (variable: string): boolean =>
    keys.some(({ value }) => value === env[variable]) ||
    referencesIn(config.env?.[variable] ?? "").some((used) => plan.variables.secrets.get(used.name)?.apps.length);
  // A built-in harness that has its key takes no other.
  const unknown = (harness && names.some((variable) => env[variable]) ? [] : Object.keys(own)).find(
    (variable) => isSecretVariable(variable) && isWorthHiding(env[variable] ?? "") && !isGuarded(variable),
  );
  const obstacle = [
    signed.length > 0 && "signs its requests",
    renewing.length > 0 && !hasVertexKey && "renews its own login",
    worthHiding.some((key) => key.urls.length === 0) && "does not say which server it calls (set base_url)",
    unknown && `has ${unknown}, which may be one (if so, name it in model_api_key_name)`,
  ].find(Boolean);
  return {
    urls,
    keys: worthHiding.filter((key) => key.urls.length > 0).map((key) => ({ ...key, forAgent: true })),
    obstacle: obstacle ? because(obstacle) : undefined,
  };
}

/** A key that is written into a task is public, and is most likely for a server that the task starts. */
function taskAccess(
  { job, task }: Pick<TrialKind, "job" | "task">,
  { reveal }: Pick<TrialSecrets, "reveal">,
): Access[] {
  const ofTask = (isVerifier: boolean): Variables[] =>
    task.harborEnv.filter(({ path }) => path.includes("verifier") === isVerifier).map(({ variables }) => variables);
  const accessOf = (table: Variables, beside: Variables, forAgent: boolean): Access => {
    const env = mapValues(reveal({ ...beside, ...table }), cleanToken);
    // A check of the task's own may take its judge's address from any such variable.
    const others = Object.entries(env)
      .filter(([name, url]) => JUDGE_ADDRESS.test(name) && isAddress(url) && !isLoopback(hostOfUrl(url).host))
      .map(([, url]) => url);
    const urlsOf = (name: string, text: string): string[] => {
      const harness = [...HARNESSES.values()].find(({ logins }) => isSecretVariable(name) && logins.includes(name));
      const names = [harness?.keyVariable ?? name, ...referencesIn(text).map((reference) => reference.name)];
      const usual = names.flatMap((each) => urlsOfKey(each, env));
      return usual.length > 0 ? [...usual, ...others] : [];
    };
    const keys = Object.entries(table)
      .filter(([name, text]) => text.includes("${") && isWorthHiding(env[name] ?? ""))
      .map(([name, text]) => ({ name, value: env[name] ?? "", urls: urlsOf(name, text), forAgent }));
    const lost = keys.find(({ name, urls }) => urls.length === 0 && MODEL_KEY.test(name) && name.endsWith("_API_KEY"));
    return {
      urls: judgeUrls(env),
      keys: keys.filter(({ urls }) => urls.length > 0),
      obstacle:
        lost && `nothing says which server ${lost.name} is for (set ${lost.name.replace(/KEY$/, "BASE")} beside it)`,
    };
  };
  const shared = [verifierVariables(job.appCells), ...ofTask(false)];
  const all: Variables = Object.assign({}, ...shared, ...ofTask(true));
  return [
    ...[verifierVariables(job.appCells), task.scriptEnv, ...ofTask(true)].map((table) => accessOf(table, all, false)),
    ...ofTask(false).map((table) => accessOf(table, {}, true)),
  ];
}

/** The start of the variables of a model's provider, such as ANTHROPIC_. */
function prefixOf(model = ""): string {
  return `${model.split("/")[0]?.toUpperCase()}_`;
}

/** Every text among an agent's settings, with its name. Those of its MCP servers are not the model's. */
function settingsOf(settings: unknown, isUsed = (_provider: string): boolean => true): [name: string, value: string][] {
  if (typeof settings !== "object" || settings === null) return [];
  return Object.entries(settings).flatMap(([name, value]): [string, string][] => {
    if (/mcp|otel|environment/i.test(name)) return [];
    if (typeof value === "string") return [[name, value]];
    if (!PROVIDER_TABLE.test(name)) return settingsOf(value, isUsed);
    const used = Object.entries(value ?? {}).filter(
      ([provider, table]) => typeof table === "string" || isUsed(provider),
    );
    return settingsOf(Object.fromEntries(used));
  });
}
