import { basename, join } from "node:path";
import { type FileContent, under } from "../base/files.ts";
import { existing, readFile, readFolder } from "../base/folder.ts";
import type { AgentSettings } from "../project/config-schema.ts";
import type { App, Cell } from "../project/model.ts";
import { appLayer } from "../toolbox/layers.ts";

/** The Python of an agent that lives in the project: its module, or the package that the module is in. */
export function agentCode({ import_path: path }: AgentSettings, root: string): FileContent[] {
  const modules = path?.split(":")[0]?.split(".") ?? [];
  const file = existing(`${join(root, ...modules)}.py`);
  if (modules.length === 1 && file) return [readFile(file, basename(file))];
  return modules.length === 0
    ? []
    : readFolder(join(root, ...(file ? modules.slice(0, -1) : modules))).filter(({ path }) => path.endsWith(".py"));
}

export function appFiles(app: App): FileContent[] {
  const words = app.settings.server?.command.split(/\s+/) ?? [];
  const served = words.flatMap((word) =>
    existing(join(app.settingsDir, word)) ? [readFile(join(app.settingsDir, word), word)] : [],
  );
  return [...served, ...(appLayer(app)?.files ?? []), ...readFolder(join(app.dir, "lib"))];
}

export function cellFiles(cell: Cell): FileContent[] {
  const single = [cell.instruction, cell.setup, cell.teardown].flatMap((path) =>
    path ? [readFile(path, basename(path))] : [],
  );
  const skills = cell.skills.flatMap((dir) => under(basename(dir), readFolder(dir)));
  return [...single, ...skills];
}
