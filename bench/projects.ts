import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeFiles } from "../src/base/files.ts";
import { packagePath } from "../src/base/package.ts";

export type Files = Record<string, string>;

const SCRATCH = mkdtempSync(join(tmpdir(), "connector-evals-bench-"));
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** A new folder with these files, over copies of these shipped paths. It goes when the benchmark ends. */
export function folder(files: Files = {}, copies: string[] = []): string {
  const dir = mkdtempSync(join(SCRATCH, "p"));
  for (const path of copies) cpSync(packagePath(path), join(dir, path), { recursive: true });
  writeFiles(
    dir,
    Object.entries(files).map(([path, content]) => ({ path, content, executable: path.endsWith(".sh") })),
  );
  return dir;
}

export function benchFile(path: string): string {
  return readFileSync(packagePath("bench", path), "utf8");
}

/** A task that always passes, with a plain shell check. */
export function task(name: string, app: string, solution = ""): Files {
  return {
    [`tasks/${name}/task.toml`]: `version = "1.0"\n[connector_evals]\napps = ["${app}"]\n`,
    [`tasks/${name}/instruction.md`]: `Do ${name}.\n`,
    [`tasks/${name}/solution/solve.sh`]: `#!/bin/bash\n${solution}\n`,
    [`tasks/${name}/tests/test.sh`]: "#!/bin/bash\necho 1 >/logs/verifier/reward.txt\n",
  };
}

export function cell(app: string, connector: string, settings: object = {}): Files {
  return {
    [`apps/${app}/${connector}/cell.yaml`]: JSON.stringify(settings),
    [`apps/${app}/${connector}/instruction.md`]: `Use ${app} through ${connector}.\n`,
  };
}

/** Four arms over tasks that do nothing, so that all the time is ours. Its config is `study.yaml`. */
export function emptyStudy({ apps, tasks }: { apps: number; tasks: number }): string {
  const connectors = ["a", "b", "c", "d"];
  const files = [
    ...range(apps).flatMap((app) => connectors.map((connector) => cell(`app${app}`, connector))),
    ...range(tasks).map((index) => task(`task${index}`, `app${index % apps}`)),
    { "study.yaml": JSON.stringify({ connectors, datasets: [{ path: "tasks" }], environment_type: "local" }) },
  ];
  return folder(Object.fromEntries(files.flatMap(Object.entries)));
}

/** As `emptyStudy`, but its tasks are one suite, with values in their shell. */
export function suiteStudy(tasks: number): string {
  const connectors = ["a", "b", "c", "d"];
  const entries = range(tasks).map(
    (index) => `  task${index}:
    ask: What is the total of order {{id}} in shop ${index}?
    expect: ${index}.50
    solve: shop total {{id}} --shop ${index}
`,
  );
  return folder({
    ...Object.assign({}, ...connectors.map((connector) => cell("shop", connector))),
    "tasks/shop.yaml": `apps: [shop]\nsetup: new-order --json\ntasks:\n${entries.join("")}`,
    "study.yaml": JSON.stringify({ connectors, datasets: [{ path: "tasks" }], environment_type: "local" }),
  });
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
