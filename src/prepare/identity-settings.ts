import type { AgentSettings, Config } from "../project/config-schema.ts";

// Keys that choose trials are false: what they choose is hashed by itself.
export const configAffectsResult = {
  job_name: false,
  connector: false,
  connectors: false,
  app_connectors: false,
  arms: false,
  baseline: false,
  apps: false,
  tasks: false,
  datasets: false,
  task_apps: false,
  agents: false,
  n_attempts: false,
  n_concurrent_trials: false,
  max_retries: false,
  script_timeout_sec: false,
  max_cost_usd: false,
  max_trial_cost_usd: true,
  environment_type: false,
  environment_kwargs: true,
  client_versions: true,
  apps_dir: false,
  jobs_dir: false,
  secrets: false,
  not_secret: false,
  expose_secrets: false,
  allow_escapes: true,
  routes: true,
} satisfies Record<keyof Config, boolean>;

export const agentAffectsResult = {
  name: true,
  import_path: true,
  model_name: true,
  base_url: true,
  model_api_key_name: false,
  model_api_format: true,
  skip_model_parsing: true,
  kwargs: true,
  env: true,
  skills: true,
  mcp_servers: true,
  n_concurrent: false,
  concurrency_group: false,
  override_timeout_sec: true,
  override_setup_timeout_sec: false,
  max_timeout_sec: true,
  resume_trajectory: true,
  load_trajectory: true,
  extra_allowed_hosts: true,
  include_logs: false,
  exclude_logs: false,
} satisfies Record<keyof AgentSettings, boolean>;

export function pick<Settings extends object>(
  settings: Settings,
  wanted: Record<keyof Settings, boolean>,
): Partial<Settings> {
  const keys = (Object.keys(wanted) as (keyof Settings)[]).filter((key) => wanted[key]);
  return Object.fromEntries(keys.map((key) => [key, settings[key]])) as Partial<Settings>;
}
