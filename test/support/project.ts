import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import fg from "fast-glob";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/base/package.ts";

export const CLI = packagePath("dist/cli.js");

/** A folder that is removed when the test ends. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "ce-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

/** What `copy` needs for the demo: its apps and configs, and the named tasks. */
export const demo = (...tasks) => ["apps/demo*", "configs/demo*", ...tasks.map((name) => `tasks/demo-${name}`)];

/** A project with these files, on top of copies of the shipped paths that match `copy`. */
export function tempProject(files = {}, copy = []) {
  const dir = tempDir();
  for (const path of fg.sync(copy, { cwd: packagePath(), onlyFiles: false })) {
    cpSync(packagePath(path), join(dir, path), { recursive: true });
  }
  const write = (more) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    }
  };
  write(files);
  const read = (path) => readFileSync(join(dir, path), "utf8");
  return {
    dir,
    write,
    read,
    glob: (pattern) => fg.sync(pattern, { cwd: dir, dot: true }).sort(),
    /** Runs the real binary. It resolves whatever the exit code. */
    cli: (args, options = {}) => execa(process.execPath, [CLI, ...args], { cwd: dir, reject: false, ...options }),
    /** The records of the trials under jobs/, without those in a run's history. */
    records: () =>
      fg
        .sync("jobs/*/*/*/connector-evals.json", { cwd: dir })
        .sort()
        .map((path) => ({ ...JSON.parse(read(path)), dir: join(dir, dirname(path)) })),
  };
}
