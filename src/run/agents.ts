import { pastedKeys } from "../plan/job-config.ts";
import type { Plan } from "../plan/plan.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { Study } from "../project/study.ts";
import type { Layer } from "../toolbox/layers.ts";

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
  /** Whether it always asks its MCP servers for their tools, so that not asking is a fault. */
  listsTools: boolean;
}

export function prepareAgents({ config }: Study, plan: Plan): PreparedAgent[] {
  return config.agents.map((agent, index) => {
    const planned = plan.jobs[0]?.harbor.agents[index] ?? agent;
    const env = Object.fromEntries(Object.keys(agent.env ?? {}).map((name) => [name, planned.env?.[name] ?? ""]));
    return {
      config: { ...planned, env: { ...env, ...pastedKeys(agent) } },
      settings: {},
      modelUrls: planned.base_url ? [planned.base_url] : [],
      listsTools: false,
    };
  });
}
