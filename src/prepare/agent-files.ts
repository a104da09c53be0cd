import { resolve } from "node:path";
import { existing } from "../base/folder.ts";
import type { AgentSettings } from "../project/config-schema.ts";

const NAMES_A_FILE = /^(config|load_trajectory)$|_(path|file)$/;

/** The files that an agent's settings name, such as a prompt template. */
export function agentFiles({ kwargs, load_trajectory }: AgentSettings, root: string): string[] {
  return Object.values(filesIn({ ...kwargs, load_trajectory }, root));
}

/** Harbor does not run in the project's root, so it needs those files' whole paths. */
export function withWholePaths(agent: AgentSettings, root: string): AgentSettings {
  const { kwargs, load_trajectory } = agent;
  return {
    ...agent,
    ...filesIn({ load_trajectory }, root),
    ...(kwargs && { kwargs: { ...kwargs, ...filesIn(kwargs, root) } }),
  };
}

function filesIn(settings: Record<string, unknown>, root: string): Record<string, string> {
  const entries = Object.entries(settings).flatMap(([key, value]) => {
    // A `config` may be the text itself.
    const isPath = NAMES_A_FILE.test(key) && typeof value === "string" && /^[^\n{]{1,255}$/.test(value);
    const file = isPath && existing(resolve(root, value));
    return file ? [[key, file]] : [];
  });
  return Object.fromEntries(entries);
}
