import { basename, dirname, join, resolve } from "node:path";
import fg from "fast-glob";
import { defineConfig, type UserConfig } from "tsdown";
import { byRequire } from "./scripts/by-require.ts";
import { licenses } from "./scripts/licenses.ts";

/** What every command that reads a project loads. */
const AT_START = ["commander", "dotenv", "fastest-levenshtein", "ipaddr.js", "picomatch", "smol-toml", "yaml", "zod"];

/** These programs start in each trial, and the MCP SDK's build for Node would load Ajv, which they do not use. */
const WITHOUT_AJV: UserConfig = {
  alias: Object.fromEntries(
    ["@modelcontextprotocol/server", "@modelcontextprotocol/client"].map((name) => [
      `${name}/_shims`,
      resolve(`node_modules/${name}/dist/shimsBrowser.mjs`),
    ]),
  ),
};

/** The SDK goes in a file of its own, which a call through the background process never reads. */
const MCP_CALL: UserConfig = { ...WITHOUT_AJV, minify: true, outputOptions: { chunkFileNames: "mcp-call-[name].cjs" } };

/** A program that runs where there is no node_modules: one file, with its libraries inside. */
function standalone(entry: string, outDir: string, options: UserConfig = {}): UserConfig {
  return {
    entry: { [basename(entry, ".main.ts")]: entry },
    outDir,
    format: "cjs",
    clean: false,
    dts: false,
    deps: { alwaysBundle: [/./], onlyBundle: false },
    outputOptions: { codeSplitting: false },
    checks: { legacyCjs: false, pluginTimings: false },
    plugins: [licenses(entry.replaceAll("/", "-").replace(".main.ts", ""))],
    ...options,
  };
}

export default defineConfig([
  {
    entry: { cli: "src/cli/main.ts", index: "src/index.ts" },
    fixedExtension: false,
    clean: ["dist/*.{js,ts}"],
    dts: false,
    checks: { pluginTimings: false },
    // The host's libraries are `dependencies`. The build fails if one is missing there.
    deps: { onlyBundle: [], alwaysBundle: AT_START },
    plugins: [byRequire(AT_START)],
  },
  {
    entry: "src/index.ts",
    fixedExtension: false,
    clean: false,
    dts: { emitDtsOnly: true },
    checks: { pluginTimings: false },
  },
  standalone("src/report/page/page.main.ts", "dist/report", {
    format: "iife",
    platform: "browser",
    minify: true,
    outputOptions: { entryFileNames: "page.js" },
  }),
  ...fg
    .sync("src/guest/*.main.ts")
    .map((entry) => standalone(entry, "dist/guest", entry.includes("mcp-call") ? MCP_CALL : {})),
  ...fg.sync("apps/*/src/*.main.ts").map((entry) => standalone(entry, join(dirname(entry), "../build"), WITHOUT_AJV)),
]);
