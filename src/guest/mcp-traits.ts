import { MCP_TRAITS_VARIABLE } from "./layout.ts";

/** How a harness differs from a client that follows the newest revision of MCP. */
export type McpTrait =
  /** It speaks only the revisions before 2026-07-28. */
  | "legacy"
  /** It speaks those over HTTP, and the newest over stdio, which is how it reaches a wrapper. */
  | "legacy-over-http"
  /** It asks every server for its tools, and drops one that refuses. */
  | "always-lists-tools";

export function traitVariables(...traits: McpTrait[]): Record<string, string> {
  return { [MCP_TRAITS_VARIABLE]: traits.join(",") };
}

export function hasTrait(trait: McpTrait): boolean {
  return (process.env[MCP_TRAITS_VARIABLE] ?? "").split(/\s*,\s*/).includes(trait);
}
