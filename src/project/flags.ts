import { resolve } from "node:path";
import { lastOfEach } from "../base/collections.ts";
import { isFolder } from "../base/folder.ts";
import type { AgentSettings, Config, DatasetSettings } from "./config-schema.ts";

/** The flags that override a config, or stand in for it. */
export interface StudyFlags {
  connector?: string[];
  app?: string[];
  appsDir?: string;
  agent?: string[];
  model?: string[];
  task?: string[];
  dataset?: string[];
  registryPath?: string;
  taskName?: string[];
  excludeTaskName?: string[];
  jobName?: string;
  jobsDir?: string;
  nAttempts?: number;
  nConcurrent?: number;
  maxRetries?: number;
  maxCost?: number;
  maxTrialCost?: number;
  env?: string;
  envFile?: string;
}

export interface StudyOptions extends StudyFlags {
  /** The path of a config file. */
  config?: string;
}

/** Harbor's agents that use no model, and take neither MCP servers nor skills. */
export function isReferenceAgent(agent: { name?: string }): boolean {
  return agent.name === "oracle" || agent.name === "nop";
}

/** The config's keys that the flags replace. Paths on the command line start at the working folder. */
export function overridesFrom(flags: StudyFlags, config: Config): Partial<Config> {
  const set = {
    apps: flags.app,
    apps_dir: flags.appsDir && resolve(flags.appsDir),
    job_name: flags.jobName,
    jobs_dir: flags.jobsDir && resolve(flags.jobsDir),
    n_attempts: flags.nAttempts,
    n_concurrent_trials: flags.nConcurrent,
    max_retries: flags.maxRetries,
    max_cost_usd: flags.maxCost,
    max_trial_cost_usd: flags.maxTrialCost,
    environment_type: flags.env,
    agents: flags.agent || flags.model ? chooseAgents(flags, config.agents) : undefined,
  };
  const baseline = flags.connector?.find((connector) => connector === config.baseline);
  return {
    ...Object.fromEntries(Object.entries(set).filter(([, value]) => value !== undefined)),
    ...(flags.connector && { connector: undefined, arms: undefined, connectors: flags.connector, baseline }),
    ...((flags.task || flags.dataset) && {
      task_apps: undefined,
      tasks: (flags.task ?? []).map((path) => ({ path: resolve(path) })),
      datasets: (flags.dataset ?? []).map((text) => datasetFrom(text, flags.registryPath)),
    }),
  };
}

function chooseAgents({ agent: names, model: models }: StudyFlags, configured: AgentSettings[]): AgentSettings[] {
  const agents =
    names?.flatMap((name): AgentSettings[] => {
      const same = configured.filter((agent) => agent.name === name);
      const inherited = configured.length === 1 && !isReferenceAgent({ name }) ? configured[0]?.model_name : undefined;
      return same.length > 0 ? same : [{ name, model_name: inherited }];
    }) ?? configured;
  const all = agents.flatMap((agent) => models?.map((model_name) => ({ ...agent, model_name })) ?? [agent]);
  return lastOfEach(all, JSON.stringify);
}

function datasetFrom(text: string, registryPath: string | undefined): DatasetSettings {
  if (isFolder(text) || /^[./]/.test(text)) return { path: resolve(text) };
  if (/^(\w+:\/\/|git@)/.test(text)) return { repo: text };
  const [name, version] = text.split("@");
  return { name, version, registry_path: registryPath && resolve(registryPath) };
}
