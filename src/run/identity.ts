import { basename, join } from "node:path";
import { type FileContent, hashFiles, hashOf, under } from "../files.ts";
import { memoize } from "../memoize.ts";
import type { Link } from "../plan/assign.ts";
import { cellHosts } from "../plan/hosts.ts";
import { pastedKeys } from "../plan/job-config.ts";
import type { Plan } from "../plan/plan.ts";
import type { PlannedTrial } from "../plan/trials.ts";
import { type Use, usesOfAgents, usesOfLink, usesOfTask } from "../plan/uses.ts";
import { handWrittenCommands } from "../project/base-image.ts";
import type { AgentSettings, Config } from "../project/config-schema.ts";
import { existing, readFile, readFolder } from "../project/folder.ts";
import type { App, Cell, Task } from "../project/model.ts";
import { expand } from "../project/references.ts";
import type { Study } from "../project/study.ts";
import { isWorthHiding } from "../secrets/shape.ts";
import { appLayer, baseLayer } from "../toolbox/layers.ts";
import { taskFiles } from "./task-copy.ts";

// Keys that choose trials are false: what they choose is hashed by itself.
const configAffectsResult = {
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
  environment_type: false,
  environment_kwargs: true,
  apps_dir: false,
  jobs_dir: false,
  expose_secrets: false,
  allow_escapes: true,
  routes: true,
} satisfies Record<keyof Config, boolean>;

const agentAffectsResult = {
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

export interface Identities {
  of(trial: PlannedTrial): string;
  task(task: Task): string;
  link(link: Link): string;
}

/** Hashes what can change a trial's result. No path and no secret is part of it. `harnesses` are by agent. */
export function createIdentities(study: Study, plan: Plan, sandboxType: string, harnesses: unknown[]): Identities {
  const { config, project } = study;
  const { lookUp, secrets } = plan.variables;
  const valuesOf = (uses: Use[]): string[] =>
    uses.map(({ text }) =>
      expand(text, (reference) => {
        const value = secrets.get(reference.name)?.value;
        return value === undefined || isWorthHiding(value) ? lookUp(reference) : value;
      }),
    );
  const commands = handWrittenCommands(project.base);
  const image = project.base.ownDockerfile
    ? project.base.files.filter(({ path }) => !/^[^/]+\.sh$/.test(path))
    : baseLayer().files;
  const shared = hashOf(JSON.stringify([sandboxType, hashFiles(image), pick(config, configAffectsResult)]));

  const task = memoize((of: Task) => hashFiles(taskFiles(of)));
  const link = memoize((of: Link) => {
    const { app, cell } = of;
    const files = [...appFiles(app), ...(cell ? cellFiles(cell) : [])];
    const texts = JSON.stringify([cell?.servers, cell?.clientServers, files.map(({ content }) => String(content))]);
    const used = commands.filter(({ path }) => texts.includes(path));
    const { max_concurrent_trials: _, ...settings } = app.settings;
    const shape = cell && [
      cell.connector,
      cell.kind,
      cell.servers,
      cell.clientServers,
      cell.env,
      cell.commands,
      cell.probe,
    ];
    return hashOf(
      JSON.stringify([
        app.name,
        settings,
        shape,
        cellHosts(app, cell, lookUp),
        valuesOf(usesOfLink(of)),
        hashFiles([...files, ...used]),
      ]),
    );
  });
  const agents = config.agents.map((agent, index) => {
    const pasted = pastedKeys(agent);
    const env = Object.fromEntries(Object.entries(agent.env ?? {}).filter(([name]) => pasted[name] === undefined));
    const skills = (agent.skills ?? []).map((dir) => hashFiles(readFolder(join(project.root, dir))));
    const values = valuesOf(usesOfAgents({ ...study, config: { ...config, agents: [{ ...agent, env }] } }));
    const settings = pick({ ...agent, env, skills }, agentAffectsResult);
    return hashOf(JSON.stringify([settings, values, harnesses[index], hashFiles(agentCode(agent, project.root))]));
  });
  return {
    task,
    link,
    of: ({ job, task: of, agentIndex, label }) =>
      hashOf(
        JSON.stringify([
          label,
          shared,
          task(of),
          valuesOf(usesOfTask(of, job.links)),
          job.links.map(link),
          agents[agentIndex],
        ]),
      ),
  };
}

/** The Python of an agent that lives in the project: its module, or the package that the module is in. */
function agentCode({ import_path: path }: AgentSettings, root: string): FileContent[] {
  const modules = path?.split(":")[0]?.split(".") ?? [];
  const file = existing(`${join(root, ...modules)}.py`);
  if (modules.length === 1 && file) return [readFile(file, basename(file))];
  return modules.length === 0
    ? []
    : readFolder(join(root, ...(file ? modules.slice(0, -1) : modules))).filter(({ path }) => path.endsWith(".py"));
}

function appFiles(app: App): FileContent[] {
  const words = app.settings.server?.command.split(/\s+/) ?? [];
  const served = words.flatMap((word) =>
    existing(join(app.settingsDir, word)) ? [readFile(join(app.settingsDir, word), word)] : [],
  );
  return [...served, ...(appLayer(app)?.files ?? []), ...readFolder(join(app.dir, "lib"))];
}

function cellFiles(cell: Cell): FileContent[] {
  const single = [cell.instruction, cell.setup, cell.teardown].flatMap((path) =>
    path ? [readFile(path, basename(path))] : [],
  );
  const skills = cell.skills.flatMap((dir) => under(basename(dir), readFolder(dir)));
  return [...single, ...skills];
}

function pick<Settings extends object>(settings: Settings, wanted: Record<keyof Settings, boolean>): Partial<Settings> {
  const keys = (Object.keys(wanted) as (keyof Settings)[]).filter((key) => wanted[key]);
  return Object.fromEntries(keys.map((key) => [key, settings[key]])) as Partial<Settings>;
}
