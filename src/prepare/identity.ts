import { basename, join, resolve } from "node:path";
import { type FileContent, hashOf, under } from "../base/files.ts";
import { existing, readFile, readFolder } from "../base/folder.ts";
import { memoize } from "../base/memoize.ts";
import { expand } from "../base/references.ts";
import { taskFiles } from "../generate/task-copy.ts";
import type { AppCell } from "../plan/assign.ts";
import { cellHosts } from "../plan/hosts.ts";
import { pastedKeys } from "../plan/job-config.ts";
import type { Plan } from "../plan/plan.ts";
import { listTrials, type PlannedTrial } from "../plan/trials.ts";
import { type Use, usesOfAgents, usesOfAppCell, usesOfTask } from "../plan/uses.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { App, Cell, Task } from "../project/model.ts";
import { handWrittenCommands } from "../project/project.ts";
import type { Study } from "../project/study.ts";
import { isWorthHiding } from "../secrets/shape.ts";
import type { IdentifiedTrial } from "../store/reuse.ts";
import { appLayer, baseLayer } from "../toolbox/layers.ts";
import { agentFiles } from "./agent-files.ts";
import type { PreparedAgent } from "./agents.ts";
import { hashSources } from "./identity-hash.ts";
import { agentAffectsResult, configAffectsResult, pick } from "./identity-settings.ts";

export interface Identities {
  trials(): IdentifiedTrial[];
  task(task: Task): string;
  appCell(appCell: AppCell): string;
}

/** Hashes what can change a trial's result. No path and no secret is part of it. */
export function createIdentities(study: Study, plan: Plan, sandboxType: string, prepared: PreparedAgent[]): Identities {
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
    : baseLayer(config.client_versions).files;
  const shared = hashOf(JSON.stringify([sandboxType, hashSources(image), pick(config, configAffectsResult)]));

  const task = memoize((of: Task) => hashSources(taskFiles(of)));
  const appCell = memoize((of: AppCell) => {
    const { app, cell } = of;
    const files = [...appFiles(app), ...(cell ? cellFiles(cell) : [])];
    const texts = JSON.stringify([cell?.servers, cell?.clientServers, files.map(({ content }) => String(content))]);
    const used = commands.filter(({ path }) => texts.includes(path));
    const { max_concurrent_trials: _, refusals: __, not_secret: ___, ...settings } = app.settings;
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
        valuesOf(usesOfAppCell(of)),
        hashSources([...files, ...used]),
      ]),
    );
  });
  const agents = config.agents.map((agent, index) => {
    const pasted = pastedKeys(agent);
    const env = Object.fromEntries(Object.entries(agent.env ?? {}).filter(([name]) => pasted[name] === undefined));
    const skills = (agent.skills ?? []).map((dir) => hashSources(readFolder(resolve(project.root, dir))));
    const values = valuesOf(usesOfAgents({ ...study, config: { ...config, agents: [{ ...agent, env }] } }));
    const settings = pick({ ...agent, env, skills }, agentAffectsResult);
    const named = agentFiles(agent, project.root).map((path) => readFile(path, basename(path)));
    const files = hashSources([...agentCode(agent, project.root), ...named]);
    const harness = [prepared[index]?.version, prepared[index]?.settings];
    return hashOf(JSON.stringify([settings, values, harness, files]));
  });
  const identityOf = ({ job, task: of, agentIndex, label }: PlannedTrial): string => {
    const values = valuesOf(usesOfTask(of, job.appCells));
    return hashOf(JSON.stringify([label, shared, task(of), values, job.appCells.map(appCell), agents[agentIndex]]));
  };
  return { task, appCell, trials: () => listTrials(plan).map((trial) => ({ ...trial, identity: identityOf(trial) })) };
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
