import { type Place, type Problem, throwIfAny } from "../base/errors.ts";
import type { Harness } from "../harnesses/harness.ts";
import { HARNESSES } from "../harnesses/harnesses.ts";
import { modelConnection } from "../harnesses/model-connection.ts";
import { costlySettings, withDefaults } from "../harnesses/options.ts";
import { pastedKeys } from "../plan/job-config.ts";
import type { Plan } from "../plan/plan.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { KeyPath } from "../project/model.ts";
import type { Study } from "../project/study.ts";
import { attempt } from "../project/validate.ts";
import { type Layer, packagesLayer } from "../toolbox/layers.ts";
import { withWholePaths } from "./agent-files.ts";
import { unofferedSkills } from "./skills.ts";

/** One of the config's agents, as trials run it. */
export interface PreparedAgent {
  /** Harbor's agent config, before the cells' servers and skills. */
  config: AgentSettings;
  /** Its harness, where the toolbox installs it. */
  layer?: Layer;
  version?: string;
  /** Settings that change cost. */
  settings: Record<string, string>;
  /** Model servers, which the gateway opens. */
  modelUrls: string[];
  /** Those of them that its login needs, which Harbor does not know. */
  loginUrls?: string[];
  /** The variables in which Harbor looks for its key. */
  keyNames?: string[];
  /** Whether it always asks its MCP servers for their tools, so that not asking is a fault. */
  listsTools: boolean;
}

const EXACT_VERSION = /^\d+\.\d+\.\d+(-[\w.-]+)?$/;

/** Throws with every problem that shows without Harbor. `checkAgents` asks Harbor for the rest. */
export function prepareAgents(study: Study, plan: Plan): PreparedAgent[] {
  const problems: Problem[] = [];
  const agents = study.config.agents.flatMap((agent, index) => {
    const planned = plan.jobs[0]?.harbor.agents[index] ?? agent;
    const env = Object.fromEntries(Object.keys(agent.env ?? {}).map((name) => [name, planned.env?.[name] ?? ""]));
    const config = { ...withWholePaths(planned, study.project.root), env: { ...env, ...pastedKeys(agent) } };
    const harness = HARNESSES.get(agent.name ?? "");
    if (harness === undefined)
      return { config, settings: {}, modelUrls: config.base_url ? [config.base_url] : [], listsTools: false };
    problems.push(...unofferedSkills(harness, plan.jobs));
    const placeOf = (...path: KeyPath): Place => study.placeOf(["agents", index, ...path]);
    return attempt(problems, () => prepareHarness(config, harness, study, placeOf)) ?? [];
  });
  throwIfAny(problems);
  return agents;
}

/** The variables that the harnesses need as model keys, and that are not set. */
export function missingKeys({ project }: Study, plan: Plan): string[] {
  return (plan.jobs[0]?.harbor.agents ?? []).flatMap((agent) => {
    const harness = HARNESSES.get(agent.name ?? "");
    return (harness && modelConnection(agent, harness, project.env).missingKey) ?? [];
  });
}

function prepareHarness(
  agent: AgentSettings,
  harness: Harness,
  { project }: Study,
  placeOf: (...path: KeyPath) => Place,
): PreparedAgent {
  const { name, model_name: model } = agent;
  const version = String(agent.kwargs?.version ?? harness.version);
  const given = withDefaults(agent.kwargs ?? {}, harness, project.root, placeOf("kwargs", "config"));
  const kwargs = { ...given, version };
  const connection = modelConnection({ ...agent, kwargs }, harness, project.env);
  const { url, loginUrls, inherited, direct, missingKey, env: keyEnv } = connection;
  const problems: Problem[] = [];
  const refuse = (message: string, ...path: KeyPath): number => problems.push({ ...placeOf(...path), message });
  if (!EXACT_VERSION.test(version)) {
    refuse(`"${version}" is no exact version of ${name}. Write one such as "${harness.version}".`, "kwargs", "version");
  }
  const replacement =
    version === harness.version ? harness.replacesModels?.get(model?.split("/").at(-1) ?? "") : undefined;
  if (!model) {
    refuse(`${name} needs a model. Give it a model_name, or pass one: -m ${harness.exampleModel}`);
  } else if (harness.provider === undefined && !model.includes("/") && !agent.skip_model_parsing) {
    refuse(`${name} needs the provider of "${model}". Write provider/model: ${harness.exampleModel}`, "model_name");
  } else if (replacement !== undefined) {
    refuse(
      `${name} ${version} would call ${replacement} in place of ${model}. Name that model, or another harness.`,
      "model_name",
    );
  } else if (missingKey !== undefined) {
    const fix = `Add ${missingKey}=... to .env, or export it.`;
    refuse(`${missingKey} is not set, and ${name} needs it for ${model}. ${fix}`, "model_name");
  }
  if (url !== undefined && !isAddress(url)) {
    refuse(`"${url}" is no address of a model server. Write one such as http://localhost:11434/v1.`, "base_url");
  }
  const unusable = loginUrls.find((address) => !isAddress(address));
  if (unusable !== undefined) {
    refuse(`${name} would log in at "${unusable}", which is no address. Correct the region or URL that it was given.`);
  }
  throwIfAny(problems);

  const env = { ...harness.env(direct), ...keyEnv, ...agent.env };
  // Harbor prefers a name to a class.
  const adapter = { name: undefined, import_path: `connector_evals_bridge.harnesses.${harness.adapter}` };
  return {
    config: { ...agent, ...adapter, kwargs, env },
    layer: packagesLayer(`${name}-${version}`, { npm: [`${harness.npm}@${version}`] }),
    version,
    settings: {
      ...costlySettings(harness, kwargs, env, project.env),
      ...(inherited && url && { model_server: new URL(url).host }),
    },
    modelUrls: url === undefined ? loginUrls : [url, ...loginUrls],
    loginUrls,
    listsTools: true,
  };
}

export function isAddress(url: string): boolean {
  return /^https?:\/\//.test(url) && URL.canParse(url);
}
