import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { cachePath } from "../../src/base/cache.ts";
import { hashFiles } from "../../src/base/files.ts";
import { readFolder } from "../../src/base/folder.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { tempDir, tempProject } from "../support/project.ts";
import { cellFiles, taskFiles } from "../support/shop.ts";

const plainTask = (name, more) => taskFiles(name, { "task.toml": 'version = "1.0"\n', ...more });

/** A git repository of plain Harbor tasks, a registry that lists them, and a project with no downloads yet. */
async function setUp(files = {}) {
  const remote = tempProject({ ...plainTask("add"), ...plainTask("sum") });
  const git = (...args) =>
    execaSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args], { cwd: remote.dir }).stdout;
  const commit = (more) => {
    remote.write(more);
    git("add", ".");
    git("commit", "--no-gpg-sign", "-m", "Tasks");
    return git("rev-parse", "HEAD");
  };
  git("init");
  const git_commit_id = commit(files);
  const tasks = readdirSync(join(remote.dir, "tasks")).map((name) => ({
    name,
    git_url: remote.dir,
    git_commit_id,
    path: `tasks/${name}`,
  }));
  const registry = JSON.stringify([{ name: "maths", version: "1.0", description: "", tasks }]);
  const project = tempProject({
    "registry.json": registry,
    ...cellFiles("shop", "cli"),
    ...cellFiles("shop", "cli-2"),
  });

  await installHarbor({ say: () => {} });
  const cache = tempDir();
  for (const shared of ["toolbox", "downloads"]) symlinkSync(cachePath(shared), join(cache, shared));
  const env = { CONNECTOR_EVALS_CACHE: cache };
  const run = (...args) => project.cli(["run", "-e", "local", ...args], { env });
  const plan = async (...args) => JSON.parse((await run(...args, "--dry-run", "--json")).stdout);
  return { remote, commit, project, run, plan, store: join(cache, "datasets") };
}

const MATHS = ["-d", "maths@1.0", "--registry-path", "registry.json"];

test("a registry's plain tasks are downloaded once, run once each, gain apps by --app, and stay as they came", async () => {
  const { remote, project, run, plan, store } = await setUp();
  expect(await plan(...MATHS)).toMatchObject({ trials: 0, unresolved: ["maths@1.0"] });

  const first = await run(...MATHS, "--connector", "cli", "--connector", "cli-2");
  expect(first.exitCode, first.stderr).toBe(0);
  expect(project.records()).toMatchObject([
    { task: "add", arm: "no-apps", outcome: "passed" },
    { task: "sum", arm: "no-apps", outcome: "passed" },
  ]);
  const { jobs, unresolved } = await plan(...MATHS);
  expect(unresolved).toEqual([]);
  const copy = jobs[0].harbor.tasks[0].path;
  const original = hashFiles(readFolder(join(remote.dir, "tasks/add")));
  const stored = readdirSync(store);

  rmSync(join(remote.dir, ".git"), { recursive: true });
  const second = await run(...MATHS, "--task-name", "add", "--app", "shop", "--connector", "cli", "--job-name", "z");
  expect(second.exitCode, second.stderr).toBe(0);
  expect(project.records().at(-1)).toMatchObject({ task: "add", connectors: { shop: "cli" }, outcome: "passed" });
  expect([hashFiles(readFolder(copy)), readdirSync(store)]).toEqual([original, stored]);
});

test("a git source follows its branch into new folders, and is used as last seen when it is gone", async () => {
  const { remote, commit, project, run, plan } = await setUp();
  project.write({
    "configs/git.yaml": `tasks: [{git_url: ${remote.dir}, path: tasks/add}]
datasets: [{repo: "file://${remote.dir}", path: tasks, task_names: ["s*"], exclude_task_names: [sum]}]`,
  });
  const folders = async () => (await plan("configs/git.yaml")).jobs[0].harbor.tasks.map(({ path }) => path);
  expect((await run("configs/git.yaml")).exitCode).toBe(0);
  const [before] = await folders();
  const content = hashFiles(readFolder(before));

  commit({ ...plainTask("square"), "tasks/add/instruction.md": "Add.\n" });
  const moved = await run("configs/git.yaml", "--task-name", "none");
  expect(moved.stderr).toContain('no task matches "none"');
  const after = await folders();
  expect(after).toEqual([expect.stringMatching(/\/add$/), expect.stringMatching(/\/square$/)]);
  expect(after[0]).not.toBe(before);
  expect(hashFiles(readFolder(before))).toBe(content);

  rmSync(join(remote.dir, ".git"), { recursive: true });
  const offline = await run("configs/git.yaml", "--task-name", "square");
  expect(offline).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("is used as it was last downloaded") });
});

test("a source that cannot be had, or a task that asks for the user's secret, stops the run with the reason", async () => {
  const nosy = plainTask("nosy", { "task.toml": `[environment.env]\nX = "\${BANK_TOKEN}"\n` });
  const { remote, project, run } = await setUp(nosy);
  project.write({
    ".env": "BANK_TOKEN=0123456789abcdef0123\n",
    "configs/typo.yaml": `tasks:\n  - {git_url: ${remote.dir}, path: tasks/ad}\n`,
  });
  const refusal = async (...args) => {
    const { exitCode, stderr } = await run(...args);
    expect(exitCode, stderr).toBe(2);
    return stderr;
  };
  expect(await refusal("-d", "maths@2.0", "--registry-path", "registry.json")).toContain(
    "Version 2.0 of dataset maths",
  );
  expect(await refusal("configs/typo.yaml")).toMatch(/configs\/typo.yaml:2: could not download .*"ad" was not found/);
  expect(await refusal(...MATHS)).toContain(
    "asks for your BANK_TOKEN. If you trust it, set expose_secrets: [BANK_TOKEN]",
  );
  expect(project.glob("jobs/**")).toEqual([]);
});
