import { basename, dirname, join } from "node:path";
import fg from "fast-glob";
import { defineConfig, type UserConfig } from "tsdown";

/** A program that runs where there is no node_modules: one file, with its libraries inside. */
function standalone(entry: string, outDir: string, options: UserConfig = {}): UserConfig {
  return {
    entry: { [basename(entry, ".main.ts")]: entry },
    outDir,
    format: "cjs",
    clean: false,
    deps: { alwaysBundle: [/./], onlyBundle: false },
    outputOptions: { codeSplitting: false },
    checks: { legacyCjs: false },
    ...options,
  };
}

export default defineConfig([
  { entry: { cli: "src/cli/main.ts" }, fixedExtension: false, clean: ["dist/*.js"] },
  standalone("src/report/page/page.main.ts", "dist/report", {
    format: "iife",
    platform: "browser",
    minify: true,
    outputOptions: { entryFileNames: "page.js" },
  }),
  ...fg.sync("src/sandbox/*.main.ts").map((entry) => standalone(entry, "dist/sandbox")),
  ...fg.sync("apps/*/src/*.main.ts").map((entry) => standalone(entry, join(dirname(entry), "../build"))),
]);
