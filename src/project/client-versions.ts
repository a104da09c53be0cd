import { z } from "zod";
import { strictTable } from "./fields.ts";

export const DEFAULT_CLIENTS = { mcpc: "0.2.6", "mcp-remote": "0.18.3" };

export type ClientVersions = typeof DEFAULT_CLIENTS;

/** The oldest that is known to have every flag that the wrappers pass. mcp-remote ignores a flag that it lacks. */
const OLDEST_MCP_REMOTE = "0.18.3";

const exact = (example: string): z.ZodString =>
  z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/, { error: `pin one version, as in "${example}"`, abort: true });

export const clientVersionsSchema = strictTable({
  mcpc: exact(DEFAULT_CLIENTS.mcpc).default(DEFAULT_CLIENTS.mcpc).describe("The version of @apify/mcpc."),
  "mcp-remote": exact(DEFAULT_CLIENTS["mcp-remote"])
    .refine(
      (version) => version.localeCompare(OLDEST_MCP_REMOTE, "en", { numeric: true }) >= 0,
      `choose ${OLDEST_MCP_REMOTE} or later. The wrappers need its --no-oauth, without which a refused token waits for a browser`,
    )
    .default(DEFAULT_CLIENTS["mcp-remote"])
    .describe(`The version of mcp-remote: ${OLDEST_MCP_REMOTE} or later.`),
});
