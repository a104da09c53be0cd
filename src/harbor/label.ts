import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { readJsonIfIntact } from "../base/read.ts";
import type { TrialLabel } from "../record/record.ts";
import { CONFIG_FILE } from "./folders.ts";
import { type HarborConfig, harborConfigSchema, type TrialResult } from "./result.ts";

export interface Setup {
  label: TrialLabel;
  /** Whether the job says which arm it is. If not, the label has the job's name. */
  namesArm: boolean;
  /** The names of the MCP servers and skills that the agent was given. */
  servers: string[];
  skills: string[];
}

/** What Harbor's own files say that a trial was: its result, else its config, else its job's. */
export function readSetup(dir: string, result?: TrialResult): Setup {
  const configIn = (folder: string): HarborConfig | undefined =>
    readJsonIfIntact(join(folder, CONFIG_FILE), harborConfigSchema);
  const own = result?.config ?? configIn(dir);
  const job = own?.agent && own.verifier?.env ? undefined : configIn(dirname(dir));
  const agent = own?.agent ?? (job?.agents?.length === 1 ? job.agents[0] : undefined);
  const env = { ...job?.verifier?.env, ...own?.verifier?.env };
  const connectors = connectorsIn(env);
  const task = own?.task?.name ?? own?.task?.path;
  const arm = env.CONNECTOR_EVALS_CONNECTOR || armOf(connectors);
  return {
    namesArm: arm !== "",
    label: {
      task: result?.task_name ?? (task ? basename(task) : basename(dir).replace(/__[^_]*$/, "")),
      arm: arm || basename(dirname(dir)),
      // Harbor leaves its default agent out of a config.
      agent: agent?.name ?? result?.agent_info?.name ?? agent?.import_path ?? (own && !agent ? "oracle" : "unknown"),
      model: agent?.model_name ?? result?.agent_info?.model_info?.name ?? null,
      connectors,
    },
    servers: agent?.mcp_servers?.map((server) => server.name) ?? [],
    skills: agent?.skills?.flatMap((skill) => (typeof skill === "string" ? basename(skill) : [])) ?? [],
  };
}

export function connectorsIn(env: Record<string, string>): Record<string, string> {
  try {
    return z.record(z.string(), z.string()).parse(JSON.parse(env.CONNECTOR_EVALS_CONNECTORS_JSON ?? ""));
  } catch {
    const connector = env.CONNECTOR_EVALS_CONNECTOR;
    const apps = env.CONNECTOR_EVALS_APPS?.match(/[^,\s]+/g) ?? [];
    return connector ? Object.fromEntries(apps.map((app) => [app, connector])) : {};
  }
}

function armOf(connectors: Record<string, string>): string {
  const kinds = [...new Set(Object.values(connectors))];
  const pairs = Object.entries(connectors).map((pair) => pair.join("="));
  return (kinds.length === 1 ? kinds : pairs.sort()).join(",");
}
