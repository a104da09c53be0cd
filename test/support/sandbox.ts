import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { prepareLocal } from "../../src/sandboxes/local.ts";
import { tempDir } from "./project.ts";

/** A local sandbox that stops when the test ends. `sh` gives a command's output, and throws if it fails. */
export async function localSandbox({
  layers = [],
  wanted = layers.map(({ name }) => name),
  hide = [],
  limits = undefined,
} = {}) {
  const sandbox = await (await prepareLocal(layers, { hide, say: () => {} }))(wanted, [], limits);
  onTestFinished(sandbox.stop);
  const sh = async (command, options = {}) => {
    const { code, stdout, stderr } = await sandbox.exec({ command, ...options });
    if (code !== 0) throw new Error(`exit ${code}: ${stderr}`);
    return stdout.trim();
  };
  return { ...sandbox, sh };
}

/** The ids of this machine's processes whose command line holds `marker`. */
export function processesWith(marker) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker);
    } catch {
      return false;
    }
  });
}

/** A program for a test to start and kill. Its source imports ours as "@/...". */
export async function buildProgram(source) {
  const dir = tempDir();
  writeFileSync(join(dir, "program.ts"), source.replaceAll('"@/', `"${packagePath("src")}/`));
  await build({
    config: false,
    logLevel: "silent",
    entry: join(dir, "program.ts"),
    outDir: join(dir, "out"),
    deps: { alwaysBundle: [/./], onlyBundle: false },
    define: { "import.meta.url": JSON.stringify(pathToFileURL(packagePath("src/package.ts")).href) },
  });
  return join(dir, "out/program.mjs");
}
