// Makes test/fixtures/stored-run-<format> from a real run: `node scripts/store-run.mjs`, after a build.
// Once a format is released, its run is never made again, since it shows that later versions still open it.
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import fg from "fast-glob";

const root = resolve(import.meta.dirname, "..");
const project = realpathSync(mkdtempSync(join(tmpdir(), "stored-run-")));
const cli = (...args) =>
  execa(process.execPath, [join(root, "dist/cli.js"), ...args, "configs/study.yaml"], {
    cwd: project,
    stdio: "inherit",
  });

try {
  cpSync(join(root, "test/fixtures/stored-project"), project, { recursive: true });
  await cli("run");
  const check = join(project, "tasks/order/tests/test.sh");
  writeFileSync(check, readFileSync(check, "utf8").replace('= "$total.00"', '= "$total"'));
  await cli("regrade");

  const [run] = fg.sync("jobs/*", { cwd: project, onlyDirectories: true, absolute: true });
  const { format } = JSON.parse(readFileSync(join(run, "run.json"), "utf8"));
  const { CONNECTOR_EVALS_CACHE, XDG_CACHE_HOME = join(homedir(), ".cache") } = process.env;
  const cache = resolve(CONNECTOR_EVALS_CACHE || join(XDG_CACHE_HOME, "connector-evals"));
  rmSync(join(run, "report.html"));
  for (const file of fg.sync("**", { cwd: run, dot: true, absolute: true, ignore: ["**/grading/**"] })) {
    const text = readFileSync(file, "utf8")
      .replaceAll(run, "/project/jobs/study-stored")
      .replaceAll(project, "/project")
      .replaceAll(cache, "/cache")
      .replaceAll(root, "/package")
      // The folder's name has this machine's.
      .replace(/\/cache\/staging\/[^/"\s]+/g, "/cache/staging/run");
    writeFileSync(file, text);
  }
  const target = join(root, `test/fixtures/stored-run-${format}`);
  rmSync(target, { recursive: true, force: true });
  cpSync(run, target, { recursive: true });
} finally {
  rmSync(project, { recursive: true, force: true });
}
