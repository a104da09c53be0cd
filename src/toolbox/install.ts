import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { cachePath } from "../base/cache.ts";
import { InputError } from "../base/errors.ts";
import { type FileContent, hashFiles, under, writeFiles } from "../base/files.ts";
import { lastLines } from "../base/strings.ts";
import { INSTALL_SCRIPTS_DIR, type Layer, toolboxScripts } from "./layers.ts";
import { buildOnce } from "./once.ts";

export type Say = (line: string) => void;

/** For a layer that will be used at another path than its folder in the cache. */
export interface Relocation {
  prefix: string;
  /** What else the result depends on. */
  inputs: FileContent[];
  /** The start of a command line that runs the rest with `dir` at `prefix`. */
  launcher(dir: string): string[];
}

/** Installs the layer unless the cache has it, and gives its folder. */
export async function installLayer(layer: Layer, say: Say, relocation?: Relocation): Promise<string> {
  const inputs = [...toolboxScripts("bootstrap.sh", "install.sh", "conda.py"), ...(relocation?.inputs ?? [])];
  const key = `${layer.name}-${hashFiles([...layer.files, ...under("input", inputs)])}`;
  const build = async (dir: string): Promise<void> => {
    const started = Date.now();
    say(`Installing ${layer.name} (first use only)`);
    const [definition, prefix] = [join(dir, "definition"), join(dir, "layer")];
    writeFiles(definition, layer.files);
    mkdirSync(prefix);
    const command = [
      "bash",
      join(INSTALL_SCRIPTS_DIR, "install.sh"),
      await bootstrap(),
      definition,
      relocation?.prefix ?? prefix,
    ];
    const fix = "Check the packages' names and versions, and that conda-forge, npm and PyPI can be reached.";
    await runInstaller([...(relocation?.launcher(prefix) ?? []), ...command], dir, layer.name, fix);
    say(`Installed ${layer.name} in ${Math.ceil((Date.now() - started) / 1000)} s`);
  };
  const onWait = (): void => say(`Waiting for another run that is installing ${layer.name}`);
  return join(await buildOnce(key, build, onWait), "layer");
}

/** The folder of the installers, uv among them. */
export function bootstrap(): Promise<string> {
  const fix = "It needs `python3` with pip on PATH (Debian and Ubuntu: apt install python3-pip), and access to PyPI.";
  return buildOnce(`bootstrap-${hashFiles(toolboxScripts("bootstrap.sh"))}`, (dir) =>
    runInstaller(["bash", join(INSTALL_SCRIPTS_DIR, "bootstrap.sh"), dir], dir, "uv", fix),
  );
}

async function runInstaller([program = "", ...args]: string[], cwd: string, what: string, fix: string): Promise<void> {
  const env = {
    UV_CACHE_DIR: cachePath("downloads/uv"),
    RATTLER_CACHE_DIR: cachePath("downloads/conda"),
    npm_config_cache: cachePath("downloads/npm"),
  };
  const result = await execa(program, args, { cwd, env, stdin: "ignore", all: true, reject: false });
  if (!result.failed) return;
  const output = lastLines(result.all || result.shortMessage || "", 20);
  throw new InputError(`Could not install ${what}. ${fix}\n${output}`);
}
