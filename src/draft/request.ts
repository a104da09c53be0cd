import { join, resolve } from "node:path";
import { InputError, throwIfAny } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import { shown } from "../base/text.ts";
import { appNamed } from "../project/apps.ts";
import { isReferenceAgent, type StudyFlags } from "../project/flags.ts";
import type { App, Cell } from "../project/model.ts";
import { requireRoot } from "../project/root.ts";
import { readStudy, type Study } from "../project/study.ts";
import { hasGateway } from "../sandboxes/choose.ts";
import { newSuitePath } from "../scaffold/create.ts";

export interface DraftOptions
  extends Pick<StudyFlags, "agent" | "model" | "maxCost" | "env" | "envFile" | "nConcurrent"> {
  app: string;
  connector?: string;
  count: number;
  out?: string;
  allowWrites?: boolean;
  fresh?: boolean;
}

/** A `draft` command, checked. */
export interface DraftRequest {
  study: Study;
  app: App;
  cell: Cell;
  count: number;
  /** What the project's short tasks ask of this app already. */
  asks: string[];
  /** The suite's path. */
  out: string;
  allowWrites: boolean;
  fresh: boolean;
}

/** A config gives the agent's settings and the sandbox. Its tasks and arms play no part. */
export function readRequest(config: string | undefined, options: DraftOptions): DraftRequest {
  const { app: name, connector, count, out, allowWrites = false, fresh = false, ...flags } = options;
  if (config === undefined) requireRoot();
  const given = readStudy(config, { ...flags, task: [] });
  throwIfAny(given.problems.filter(({ noTasks }) => !noTasks));
  const { root } = given.project;
  const app = appNamed(name, given.project);
  const [agent, ...others] = given.config.agents;
  if (agent === undefined || isReferenceAgent(agent) || others.length > 0)
    throw new InputError("draft takes one agent with a model. Name them with --agent and --model.");
  const sandbox = given.config.environment_type;
  if (sandbox !== "auto" && !hasGateway(sandbox) && !allowWrites)
    throw new InputError(`${sandbox} has no gateway to keep the drafting agent to reads. Use -e local or -e docker.`);
  // These would lead out of the sandbox past the guards, and be tools in the trials that are to have none.
  const agents = [{ ...agent, mcp_servers: undefined, extra_allowed_hosts: undefined }];
  const { tasks } = readStudy(config, { task: [join(root, "tasks")] }, given);
  return {
    study: { ...given, problems: [], config: { ...given.config, agents } },
    app,
    cell: cellOf(app, connector),
    count,
    asks: tasks.flatMap(({ apps, short }) => (short && apps?.includes(name) ? short.entry.ask : [])),
    out: newSuitePath(out === undefined ? undefined : resolve(out), join(root, "tasks", `${name}-draft.yaml`)),
    allowWrites,
    fresh,
  };
}

function cellOf({ name, dir, cells }: App, connector: string | undefined): Cell {
  const all = [...cells.values()];
  const cell =
    cells.get(connector ?? "mcp") ?? (connector ? undefined : (all.find(({ kind }) => kind === "mcp") ?? all[0]));
  if (cell) return cell;
  if (connector === undefined) throw new InputError(`${shown(dir)} has no connector. Add one with \`add cell\`.`);
  throw new InputError(`App "${name}" has no connector "${connector}". ${suggest(connector, cells.keys())}`);
}
