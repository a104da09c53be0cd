import type { Rolldown } from "tsdown";

const PREFIX = "\0require:";

/**
 * Loads these libraries with `require`, and bundles none of them. Node 20 imports a library of many files much more
 * slowly than it requires one, which would be a sixth of a quick command's time.
 */
export function byRequire(libraries: string[]): Rolldown.Plugin {
  return {
    name: "by-require",
    resolveId: {
      order: "pre",
      handler(id, _importer, { kind }) {
        if (!libraries.includes(id)) return undefined;
        return kind === "require-call" ? { id, external: true } : `${PREFIX}${id}.cjs`;
      },
    },
    load: (id) => (id.startsWith(PREFIX) ? `module.exports = require("${id.slice(PREFIX.length, -4)}");` : undefined),
  };
}
