import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { agentAt, MODEL_KEY, withoutModelKeys } from "../support/harness.ts";
import { ANSWER, byTask, checkOversized, checkTaskLimits, SMALL, take, task } from "../support/limits.ts";
import { scriptedModel } from "../support/model/server.ts";
import { CLI, tempProject } from "../support/project.ts";

test("a task's cpus, memory_mb and storage_mb hold, and a trial that reaches one is judged by its reward", async () => {
  const { records } = await checkTaskLimits("local", {
    ...task("one-core", `[ $(nproc) = 1 ] && ${ANSWER}`, SMALL),
    ...task("fills", `head -c 101M /dev/zero >/tmp/x && ${ANSWER}`, SMALL),
    ...task(
      "answers-then-fills",
      `${ANSWER}; cat /dev/zero >/tmp/x; cat /dev/zero >/logs/x`,
      "[environment]\nstorage_mb = 10",
    ),
  });
  expect(records).toMatchObject({
    "one-core": { outcome: "passed" },
    fills: { outcome: "failed", cause: "storage limit" },
    "answers-then-fills": { outcome: "passed" },
  });
});

test("a limit of ours makes an error whatever the reward, and one that is lowered is said beforehand", async () => {
  const project = tempProject({
    // The run sees a machine with 200 MB, so that the defaults are small.
    "small.cjs": 'require("node:os").totalmem = () => 200 * 2 ** 20; require("node:module").syncBuiltinESMExports();',
    ...task("memory", `${ANSWER}; ${take(120)}`),
    ...task("storage", `${ANSWER}; echo logged; cat /dev/zero >/tmp/x`),
    ...task("lowered", `${ANSWER}; ${take(170)}`, '[environment]\nmemory = "1G"\ncpus = 1.5'),
  });
  const run = (...flags) =>
    execa(process.execPath, ["-r", "./small.cjs", CLI, "run", "-t", "tasks", "-e", "local", ...flags], {
      cwd: project.dir,
      reject: false,
      all: true,
    });
  const [preview, real] = [await run("--dry-run"), await run("-n", "3")];
  for (const { all } of [preview, real]) {
    expect(all).toMatch(/lowers memory_mb to the 150 MB that this machine can spare.*\(lowered\)/);
    expect(all).toContain("rounds cpus up to whole cores (lowered)");
  }
  expect(real.exitCode, real.all).toBe(3);
  const error = (resource, amount) => ({
    outcome: "error",
    cause: `default ${resource} limit`,
    started: true,
    error: { message: expect.stringMatching(`${amount} MB of ${resource}.* ${resource}_mb in task.toml`) },
  });
  expect(byTask(project)).toMatchObject({
    memory: error("memory", 100),
    storage: error("storage", 50),
    lowered: error("memory", 150),
  });
  expect(project.glob("jobs/*/*/storage*/agent/oracle.txt").map(project.read).join()).toContain("logged");
});

test("a dry run says that Docker does not hold storage_mb", async () => {
  const { cli } = tempProject({ ...task("a", ANSWER, SMALL), ...task("b", ANSWER, SMALL), ...task("c", ANSWER) });
  const unheld = async (type) =>
    JSON.parse((await cli(["run", "-t", "tasks", "-e", type, "--dry-run", "--json"])).stdout).unheld_limits;
  expect(await unheld("docker")).toEqual([
    expect.stringMatching(/^Docker does not hold storage_mb.*a and 1 more task/),
  ]);
  expect(await unheld("local")).toEqual([]);
});

test("a sparse file of 5 GB is left out and named, and the trajectory and the cost are kept", () =>
  checkOversized("local"));

test("a harness whose sandbox is full still logs its work", async () => {
  const model = await scriptedModel(function* () {
    yield { shell: "cat /dev/zero >/logs/artifacts/x; cat /dev/zero >/app/x" };
    return "No room for the answer.";
  });
  const project = tempProject({
    ...task("full", "", "[environment]\nstorage_mb = 20"),
    "configs/study.yaml": JSON.stringify({ tasks: ["tasks"], agents: [agentAt(model.url, "claude-code")] }),
  });
  const options = withoutModelKeys({ ANTHROPIC_API_KEY: MODEL_KEY });
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], options);
  expect(project.records(), stderr).toMatchObject([{ outcome: "failed", cause: "storage limit" }]);
  expect(project.glob("jobs/*/*/*/agent/trajectory.json").map(project.read).join()).toContain("No room for the answer");
});

// The disk is a small tmpfs in a mount namespace of the test's own, so the run on it is copied out at the end.
const ON_SMALL_DISK = `mount -t tmpfs -o size=200m tmpfs small && "$@" -o small/jobs; status=$?
cp -r small/jobs jobs; exit $status`;

test("with 200 MB free, an artifact of 300 MB or of 110 MB costs only itself, however it is collected", async () => {
  const artifacts = '[[artifacts]]\nsource = "/app/out"\nexclude = ["*.tmp"]\n[[artifacts]]\nsource = "/app/huge.bin"';
  const project = tempProject({
    ...task(
      "large",
      `${ANSWER}; cd /logs/artifacts; truncate -s 300M a; truncate -s 110M b; echo >small`,
      "[environment]\nstorage_mb = 10",
    ),
    ...task(
      "packed",
      `${ANSWER}; mkdir out; echo >out/small; truncate -s 1T 'out/[a]' huge.bin /logs/agent/x`,
      artifacts,
    ),
    "configs/study.yaml": "tasks: [tasks]\nagents: [{name: oracle, exclude_logs: ['*.tmp']}]",
  });
  mkdirSync(join(project.dir, "small"));
  const run = [process.execPath, CLI, "run", "configs/study.yaml", "-e", "local"];
  await execa("unshare", ["-rm", "sh", "-c", ON_SMALL_DISK, "sh", ...run], { cwd: project.dir });
  const leftOut = ({ outcome, warnings }) => [
    outcome,
    ...warnings.flatMap((text) => text.match(/^.*(?= was left out)/) ?? []).sort(),
  ];
  expect(project.records().map(leftOut)).toEqual([
    ["passed", "artifacts/logs/artifacts/a", "artifacts/logs/artifacts/b"],
    ["passed", "/app/huge.bin", "/app/out/[a]", "/logs/agent/x"],
  ]);
  // A sparse file takes no storage, in the verifier's sandbox either.
  expect(byTask(project).large.warnings).toHaveLength(2);
  expect(byTask(project).large.warnings[1]).toMatch(/at 110 MB, .* the disk's free space/);
  expect(project.glob("jobs/*/*/*/{artifacts/**/small,agent/oracle.txt}")).toHaveLength(4);
});
