import { basename, dirname, join, resolve } from "node:path";
import fg from "fast-glob";
import { defineConfig, type UserConfig } from "tsdown";
import { licenses } from "./scripts/licenses.ts";

const WITH_LIBRARIES: UserConfig["deps"] = { alwaysBundle: [/./], onlyBundle: false };

/** The demo's server starts in each trial, and the MCP SDK's build for Node would load Ajv, which it does not use. */
const WITHOUT_AJV: UserConfig = {
  alias: {
    "@modelcontextprotocol/server/_shims": resolve("node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs"),
  },
};

/** A program that runs where there is no node_modules: one file, with its libraries inside. */
function standalone(entry: string, outDir: string, options: UserConfig = {}): UserConfig {
  return {
    entry: { [basename(entry, ".main.ts")]: entry },
    outDir,
    format: "cjs",
    clean: false,
    deps: WITH_LIBRARIES,
    outputOptions: { codeSplitting: false },
    checks: { legacyCjs: false },
    plugins: [licenses(entry.replaceAll("/", "-").replace(".main.ts", ""))],
    ...options,
  };
}

export default defineConfig([
  // Finding and loading the libraries' hundreds of files would be most of a quick command's time.
  {
    entry: { cli: "src/cli/main.ts" },
    fixedExtension: false,
    clean: ["dist/*.js"],
    deps: WITH_LIBRARIES,
    plugins: [licenses("cli")],
  },
  standalone("src/report/page/page.main.ts", "dist/report", {
    format: "iife",
    platform: "browser",
    minify: true,
    outputOptions: { entryFileNames: "page.js" },
  }),
  ...fg.sync("src/guest/*.main.ts").map((entry) => standalone(entry, "dist/guest")),
  ...fg.sync("apps/*/src/*.main.ts").map((entry) => standalone(entry, join(dirname(entry), "../build"), WITHOUT_AJV)),
]);
