import { MCP_TRAITS_VARIABLE } from "../guest/layout.ts";
import type { Harness } from "../harnesses/harness.ts";
import { HARNESSES } from "../harnesses/harnesses.ts";
import type { AgentSettings } from "../project/config-schema.ts";

/** How one harness will meet an MCP server. */
export interface McpClient extends Pick<Harness, "resultPart"> {
  name: string;
  /** Absent where it meets a server as the oracle does anyway. */
  traits: string | undefined;
  /** The config runs it. What only another harness would meet is a note, and no fault. */
  chosen: boolean;
}

/** The config's built-in harnesses, or all of them if it has none. */
export function mcpClientsOf(agents: AgentSettings[]): McpClient[] {
  const named = agents.filter(({ name = "" }) => HARNESSES.has(name));
  return [...HARNESSES].flatMap(([name, { env: defaults, resultPart }]) =>
    (named.length > 0 ? named.filter((agent) => agent.name === name) : [{ env: undefined }]).map(({ env }) => {
      const traits = { ...defaults(true), ...env }[MCP_TRAITS_VARIABLE];
      return { name, traits, resultPart, chosen: named.length > 0 };
    }),
  );
}
