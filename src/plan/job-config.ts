import { resolve } from "node:path";
import { mapValues } from "../base/collections.ts";
import { expand, expandAll, type Reference } from "../base/references.ts";
import { wrapperPath } from "../guest/layout.ts";
import type { McpServer } from "../project/cell-schema.ts";
import type { AgentSettings, Config } from "../project/config-schema.ts";
import { isReferenceAgent } from "../project/flags.ts";
import type { Cell, Task, Variables } from "../project/model.ts";
import type { Study } from "../project/study.ts";
import { SECRET_NAME } from "../secrets/names.ts";
import { isWorthHiding } from "../secrets/shape.ts";
import { NONE } from "./arms.ts";
import type { AppCell } from "./assign.ts";
import { cellsOf } from "./assign.ts";
import type { VariablePlan } from "./secrets.ts";

/** The part of Harbor's JobConfig that we set. */
export interface JobConfig {
  job_name: string;
  jobs_dir: string;
  n_attempts: number;
  n_concurrent_trials: number;
  environment: {
    type?: string;
    import_path?: string;
    kwargs?: Record<string, unknown>;
    extra_allowed_hosts?: string[];
  };
  agents: AgentSettings[];
  tasks: { path: string }[];
  extra_instruction_paths: string[];
  verifier: { env: Variables; import_path?: string };
  artifacts?: { source: string; destination: string }[];
}

/** Harbor's environment classes for the sandboxes that the CLI itself keeps. */
export const CLI_ENVIRONMENT = "connector_evals_bridge.environment:CliEnvironment";
export const CLI_DOCKER = "connector_evals_bridge.docker:CliDocker";

export type JobValues = Pick<VariablePlan, "secrets" | "lookUp">;

export function buildJobConfig(
  name: string,
  appCells: AppCell[],
  tasks: Task[],
  study: Study,
  values: JobValues,
): JobConfig {
  const { config, project } = study;
  const cells = cellsOf(appCells);
  const lookUp = (reference: Reference): string | undefined =>
    values.secrets.has(reference.name) ? undefined : values.lookUp(reference);
  const fill = (text: string): string => fillForAgent(text, values);
  const agentEnv = expandAll({ ...agentVariables(appCells), ...armVariables(appCells) }, lookUp);
  return {
    job_name: name,
    jobs_dir: resolve(project.root, config.jobs_dir),
    n_attempts: config.n_attempts,
    n_concurrent_trials: Math.max(config.n_concurrent_trials, ...config.agents.map((agent) => agent.n_concurrent ?? 1)),
    environment: environmentOf(config),
    agents: config.agents.map((agent) => ({
      ...agent,
      model_name: agent.model_name && fill(agent.model_name),
      base_url: agent.base_url && fill(agent.base_url),
      env: { ...mapValues(agent.env ?? {}, fill), ...referencesTo(pastedKeys(agent)), ...agentEnv },
      mcp_servers: isReferenceAgent(agent) ? [] : [...(agent.mcp_servers ?? []), ...serversOf(cells, lookUp)],
      skills: isReferenceAgent(agent)
        ? []
        : [
            ...(agent.skills ?? []).map((dir) => resolve(project.root, dir)),
            ...new Set(cells.flatMap((cell) => cell.skills)),
          ],
    })),
    tasks: tasks.map((task) => ({ path: task.dir })),
    extra_instruction_paths: cells.map((cell) => cell.instruction),
    verifier: { env: expandAll({ ...verifierVariables(appCells), ...armVariables(appCells) }, lookUp) },
  };
}

/** Fills in only the defaults, which the project wrote itself. */
export function withoutValues(env: Variables): JobValues {
  return { secrets: new Map(), lookUp: ({ name, fallback }) => (name in env ? undefined : fallback) };
}

export function agentVariables(appCells: AppCell[]): Variables {
  return Object.assign({}, ...appCells.map(({ cell }) => cell?.env.agent));
}

export function verifierVariables(appCells: AppCell[]): Variables {
  return Object.assign({}, ...appCells.flatMap(({ app, cell }) => [app.settings.verifier_env, cell?.env.verifier]));
}

/** The variables that describe the arm to verifiers, solutions and scripts. */
export function armVariables(appCells: AppCell[]): Variables {
  const kinds = Object.fromEntries(appCells.map(({ app, cell }) => [app.name, cell?.kind ?? NONE]));
  const [only, ...others] = new Set(Object.values(kinds));
  return {
    CONNECTOR_EVALS_CONNECTORS_JSON: JSON.stringify(kinds),
    ...(only !== undefined && others.length === 0 && { CONNECTOR_EVALS_CONNECTOR: only }),
    CONNECTOR_EVALS_APPS: Object.keys(kinds).join(","),
  };
}

/** Keys that were written into the config itself. Harbor allows that, but a plan must not show them. */
export function pastedKeys(agent: AgentSettings): Variables {
  const pasted = ([name, value]: [string, string]): boolean =>
    SECRET_NAME.test(name) && !value.includes("${") && isWorthHiding(value);
  return Object.fromEntries(Object.entries(agent.env ?? {}).filter(pasted));
}

function environmentOf({ environment_type: type, environment_kwargs: kwargs }: Config): JobConfig["environment"] {
  if (type === "auto" || type === "local") return { import_path: CLI_ENVIRONMENT };
  return type.includes(":") ? { import_path: type, kwargs } : { type, kwargs };
}

/**
 * Harbor fills in a variable that is one reference and no more. The agent's own secrets are filled in here where they
 * are part of a text, or of a URL, whose host the gateway has to open.
 */
function fillForAgent(text: string, { secrets, lookUp }: JobValues): string {
  const isWhole = /^\$\{[^}]*\}$/.test(text);
  return expand(text, (reference) => {
    const secret = secrets.get(reference.name);
    if (secret === undefined) return lookUp(reference);
    return secret.apps.length === 0 && (!isWhole || /^https?:\/\//.test(secret.value ?? "")) ? secret.value : undefined;
  });
}

function referencesTo(variables: Variables): Variables {
  return Object.fromEntries(Object.keys(variables).map((name) => [name, `\${${name}}`]));
}

function serversOf(
  cells: Cell[],
  lookUp: VariablePlan["lookUp"],
): Pick<McpServer, "name" | "transport" | "command" | "args">[] {
  return cells
    .flatMap((cell) => cell.servers)
    .map((server) => ({
      name: server.name,
      transport: "stdio",
      command: server.command ?? wrapperPath(server),
      args: server.args.map((arg) => expand(arg, lookUp)),
    }));
}
