import { expand } from "../../base/references.ts";

const MCP_REMOTE = /(^|\/)mcp-remote(@[^/]*)?$/;

/** Fills in references, but leaves a header's to mcp-remote, so that its value is in no argument list. */
export function expandCommand(words: string[], env: Record<string, string | undefined>): string[] {
  const isRemote = words.some((word) => MCP_REMOTE.test(word));
  return words.map((word, index) =>
    expand(word, ({ name, fallback }) => {
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      if (!value) return fallback ?? value;
      return isRemote && words[index - 1] === "--header" ? undefined : value;
    }),
  );
}
