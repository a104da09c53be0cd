// Trials of jobs that another tool ran.
import { basename, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { readTail } from "../base/read.ts";
import { readSetup, type Setup } from "../harbor/label.ts";
import { RESULT_FILE, readResult, type TrialResult } from "../harbor/result.ts";
import { KINDS } from "../project/cell-schema.ts";
import type { App } from "../project/model.ts";
import type { StoredTrial, TrialError, TrialLabel, TrialRecord } from "../record/record.ts";
import { bareContext, type MeterApp } from "./context.ts";
import { corruption, errorRecord, unfinished } from "./error-record.ts";
import { MCPC } from "./subcommand.ts";
import { meterResult } from "./trial.ts";

export async function meterForeign(dirs: string[], known: Map<string, App>): Promise<StoredTrial[]> {
  const trials: StoredTrial[] = [];
  for (const dir of dirs) trials.push({ ...(await meterOne(dir, known)), dir });
  return trials;
}

async function meterOne(dir: string, known: Map<string, App>): Promise<TrialRecord> {
  let result: TrialResult | undefined;
  let fault: TrialError;
  try {
    result = readResult(dir);
    if (result) {
      const setup = readSetup(dir, result);
      const context = bareContext(labelOf(setup), appsOf(setup, known));
      return await meterResult(dir, result, { ...context, guessable: isGuessable(result) });
    }
    fault = unfinished(join(dir, RESULT_FILE));
  } catch (error) {
    fault = corruption(error);
  }
  return errorRecord(bareContext(labelOf(readSetup(dir, result))), fault);
}

/** A verifier is told `cli` under a skill too. Pooling the two would hide the very difference under study. */
function labelOf({ label, skills }: Setup): TrialLabel {
  return label.arm === "cli" && skills.length > 0 ? { ...label, arm: "skill" } : label;
}

/** A trial's files do not say, but they name the task's folder, which may still be there. */
function isGuessable({ config }: TrialResult): boolean {
  try {
    const toml = parseToml(readTail(join(config?.task?.path ?? "", "task.toml")) ?? "");
    return z.object({ connector_evals: z.object({ guessable: z.literal(true) }) }).safeParse(toml).success;
  } catch {
    return false;
  }
}

function appsOf({ label, servers, skills }: Setup, known: Map<string, App>): MeterApp[] {
  const named = Object.entries(label.connectors);
  // Where the verifier was told nothing, each of the agent's servers is taken for an app.
  const connectors = named.length > 0 ? named : servers.map((server): [string, string] => [server, "mcp"]);
  return connectors.map(([name, connector]) => {
    const app = known.get(name);
    const cells = [...(app?.cells.values() ?? [])];
    const cell = app?.cells.get(connector);
    const kind = connector === "none" ? connector : (cell?.kind ?? KINDS.find((kind) => kind === connector) ?? "cli");
    const { hosts = [], commands = [name] } = app?.settings ?? {};
    const isOnly = connectors.filter(([, other]) => other === connector).length === 1;
    const mine = (given: string[], own: string[]): string[] =>
      given.filter((each) => isOnly || own.includes(each) || each.includes(name));
    const ownServers = cells.flatMap((each) => each.servers.map((server) => server.name));
    const ownSkills = cells.flatMap((each) => each.skills.map((skill) => basename(skill)));
    return {
      name,
      kind,
      hosts,
      cellHosts: cell?.hosts ?? hosts,
      commands,
      guessed: named.length === 0 || (kind === "cli" && !cell),
      cellCommands: cell?.commands ?? { cli: commands, mcpc: [MCPC], mcp: [], none: [] }[kind],
      servers: kind === "mcp" ? [...mine(servers, ownServers), ...ownServers] : [],
      skills: mine(skills, ownSkills).flatMap((skill) => [skill, ...ownSkills]),
    };
  });
}
