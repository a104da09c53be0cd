import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import fg from "fast-glob";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { demoOutcomes, fingerprint, freshClone, outcomesIn, shellWith } from "../support/package.ts";
import { CLI, tempDir } from "../support/project.ts";
import { freePort } from "../support/server.ts";

const EVERYTHING = "@modelcontextprotocol/server-everything@2026.8.31";
const MEMORY = "@modelcontextprotocol/server-memory@2026.8.31";
const page = readFileSync(packagePath("docs/getting-started.md"), "utf8");
const [install, ...steps] = [...page.matchAll(/^```bash\n(.*?)^```/gms)].map(([, commands]) =>
  commands
    .replace(/^connector-evals (run|check) .*/gm, "$& -e local")
    .replace(/^.* -m .*/gm, "$& --dry-run")
    .replace("connector-evals view", "BROWSER=true $&")
    .replace("@modelcontextprotocol/server-memory", MEMORY),
);

const dir = mkdtempSync(join(tmpdir(), "ce-test-"));
const clone = join(dir, "clone");
const installed = join(dir, "global/lib/node_modules/connector-evals");
const shell = shellWith(join(dir, "global"));
let untouched;

beforeAll(async () => {
  await freshClone(clone);
  // A clone that has been used has files that must stay out of the tarball.
  for (const path of fg.sync("apps/*/build/*", { cwd: packagePath() })) cpSync(packagePath(path), join(clone, path));
  await shell(`node ${CLI} materialize; mkdir jobs; touch jobs/run.json .env; rm -r apps/*/build`, clone);
  await shell(install, clone);
  await shell("rm -rf node_modules dist apps", clone);
  untouched = fingerprint(installed);
}, 1_200_000);
afterAll(() => rmSync(dir, { recursive: true, force: true }));

test("the tarball has what ships, and nothing generated or private", async () => {
  const files = fg.sync("**", { cwd: installed, dot: true, ignore: ["node_modules"] });
  const tracked = (await shell("git ls-files -z", clone)).stdout.split("\0");
  const isBuilt = (path) => /^(dist|apps\/[^/]+\/build)\//.test(path);
  expect(files).toEqual(
    expect.arrayContaining([".env.example", "LICENSE", "apps/notion/build/ntn.cjs", "schemas/cell.schema.json"]),
  );
  expect(files.filter((path) => !tracked.includes(path) && !isBuilt(path))).toEqual([]);
  expect(tracked.filter((path) => /^(tasks|configs|images)\//.test(path) && !files.includes(path))).toEqual([]);
});

test("the page's commands pass the demo, and study a third party's server over stdio", async () => {
  const { stdout } = await shell(steps.join(""), clone);
  const study = join(dir, "my-study");

  expect(await outcomesIn(shell, study, "jobs/demo*")).toEqual(demoOutcomes());
  expect(await outcomesIn(shell, study, "jobs/memory*")).toEqual(
    ["by-port", "in-region", "minutes"].flatMap((key) => [`memory-${key} mcp passed`, `memory-${key} mcpc passed`]),
  );
  expect(stdout).toMatch(/^memory\/mcp +ok +9 /m);
  expect(stdout.match(/^memory-\S+ +sound +sound$/gm)).toHaveLength(3);
  expect(stdout).toContain("30 trials");

  const [, suite] = readFileSync(packagePath("docs/twenty-tasks.md"), "utf8").match(/^```yaml\n(.*?)^```/ms);
  writeFileSync(join(study, "tasks/memory.yaml"), suite);
  const proved = await shell("connector-evals check --task tasks/memory.yaml --connector mcp -e local", study);
  expect(proved.stdout.match(/^memory-\S+ +sound$/gm)).toHaveLength(20);
  expect(suite.split("\n").length).toBeLessThan(150);
  await shell("connector-evals add app notion && connector-evals list", study);
  expect(fingerprint(installed)).toEqual(untouched);
});

test("a third party's server over HTTP goes from init to a report in four commands", async () => {
  const home = tempDir();
  await shell(`npm install --prefix . --no-audit ${EVERYTHING}`, home);
  const port = await freePort();
  const server = execa(join(home, "node_modules/.bin/mcp-server-everything"), ["streamableHttp"], {
    // One of its tools prints its environment.
    env: { PORT: String(port), PATH: process.env.PATH },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  await new Promise((resolve) => server.stderr.on("data", (text) => text.includes("listening") && resolve(true)));
  const study = join(home, "study");
  mkdirSync(study);

  const { stdout } = await shell(
    `connector-evals init
    connector-evals add app everything --mcp-url http://localhost:${port}/mcp
    connector-evals add task weather --instruction "Find the weather conditions that the app reports for Chicago." \\
      --expect "Light rain / drizzle" --tool get-structured-content --input '{"location": "Chicago"}'
    connector-evals run configs/everything.yaml -e local`,
    study,
  );

  expect(stdout).toMatch(/^Report: jobs\/everything.*report\.html$/m);
  expect(await outcomesIn(shell, study)).toEqual(["everything-weather mcp passed", "everything-weather mcpc passed"]);
  expect(fingerprint(installed)).toEqual(untouched);
});
