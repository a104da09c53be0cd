import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { type FileContent, under } from "../base/files.ts";
import { packagePath } from "../base/package.ts";
import type { Install } from "../project/app-schema.ts";
import type { ClientVersions } from "../project/client-versions.ts";
import type { App } from "../project/model.ts";

/** A part of the toolbox. Its files are the definition that images/base/toolbox/install.sh reads. */
export interface Layer {
  name: string;
  files: FileContent[];
}

export const INSTALL_SCRIPTS_DIR: string = packagePath("images/base/toolbox");
export const BASE_LAYER = "base";
export const REWARDKIT_VERSION = "0.1.4";
export const PYTHON_PACKAGE = "python=3.12";

/**
 * A line for pip.txt. A package's newest version may lack a wheel for this machine, and building one needs compilers.
 * With this line the installer takes the newest version that has a wheel.
 */
export const WHEELS_ONLY = "--only-binary :all:";

export function baseLayer(clients: ClientVersions): Layer {
  const { files } = packagesLayer(BASE_LAYER, {
    conda: [PYTHON_PACKAGE, "pip", "nodejs=22", "jq=1.8", "ripgrep=15", "curl=8"],
    npm: [`mcp-remote@${clients["mcp-remote"]}`, `@apify/mcpc@${clients.mcpc}`, "esbuild@0.28.2"],
    pip: [WHEELS_ONLY, `harbor-rewardkit==${REWARDKIT_VERSION}`, "uv==0.14.0"],
  });
  const finish = { path: "finish.sh", content: readFileSync(join(INSTALL_SCRIPTS_DIR, "finish-base.sh")) };
  const patches = toolboxScripts("patch-mcpc.sh", "patch-mcp-remote.mjs", "run-compiled.cjs");
  return { name: BASE_LAYER, files: [...files, uncompiled("/(litellm|openai)/"), finish, ...patches] };
}

export function toolboxScripts(...names: string[]): FileContent[] {
  return names.map((path) => ({ path, content: readFileSync(join(INSTALL_SCRIPTS_DIR, path)) }));
}

/** Keeps the installer from compiling the Python files whose paths match. */
export function uncompiled(pattern: string): FileContent {
  return { path: "uncompiled.txt", content: `${pattern}\n` };
}

/** Undefined for an app that installs nothing. */
export function appLayer(app: App): Layer | undefined {
  const { install } = app.settings;
  // The prefix keeps an app from taking the name of the base layer or of a harness.
  const { name, files } = packagesLayer(`app-${app.name}`, install);
  files.push(...Object.entries(install.files).map(([command, path]) => commandFile(app, command, path)));
  return files.length > 0 ? { name, files } : undefined;
}

export function packagesLayer(name: string, install: Partial<Install>): Layer {
  const files = (["conda", "npm", "pip"] as const).flatMap((manager) => {
    const packages = install[manager] ?? [];
    return packages.length > 0 ? [{ path: `${manager}.txt`, content: `${packages.join("\n")}\n` }] : [];
  });
  return { name, files };
}

/** The definitions as they lie in an image's build context. The Dockerfile needs the base layer among them. */
export function layerFiles(layers: Layer[]): FileContent[] {
  return layers.flatMap(({ name, files }) => under(`layers/${name}`, files));
}

function commandFile(app: App, command: string, path: string): FileContent {
  const source = resolve(app.settingsDir, path);
  if (!existsSync(source)) {
    const line = app.source.lineOf(["install", "files", command]);
    const message = `the command "${command}" has no file at ${source}. Build it, or correct the path.`;
    throw new InputError([{ file: app.source.file, line, message }]);
  }
  return { path: `bin/${command}`, content: readFileSync(source), executable: true };
}
