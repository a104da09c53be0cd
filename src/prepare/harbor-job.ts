import { launcherPath } from "../guest/layout.ts";
import { armVariables, type JobConfig } from "../plan/job-config.ts";
import type { Job } from "../plan/plan.ts";
import type { PreparedAgent } from "./agents.ts";

/**
 * The config that Harbor runs: a dry run shows it, and each trial narrows it to one task and agent. The cells'
 * variables are not in it, since a trial's hooks give them, with placeholders for secrets.
 */
export function harborJob(job: Job, agents: PreparedAgent[], environment: JobConfig["environment"]): JobConfig {
  const servers = job.appCells.flatMap(({ cell }) => cell?.servers ?? []);
  return {
    ...job.harbor,
    environment,
    agents: job.harbor.agents.map((planned, index) => ({
      ...(agents[index]?.config ?? planned),
      skills: planned.skills,
      mcp_servers: planned.mcp_servers?.map((entry) => {
        const server = servers.find(({ name }) => name === entry.name);
        return server === undefined ? entry : { ...entry, command: launcherPath(server), args: [] };
      }),
    })),
    verifier: { import_path: "connector_evals_bridge.verifier:HookedVerifier", env: armVariables(job.appCells) },
  };
}
