import { createInterface } from "node:readline";
import { execa } from "execa";
import { expect, test } from "vitest";
import { take } from "../support/limits.ts";
import { CLI } from "../support/project.ts";
import { ANSWER, ask, check, checkRegrading, paidProject, RIGHT, task } from "../support/regrade.ts";

test("corrected checks are run on what each trial kept, and never on anything else", async () => {
  const { project, regraded, ungradable } = await checkRegrading("local");
  const all = regraded + ungradable;
  const { notes } = JSON.parse((await project.cli(["report", "jobs", "--format", "json"])).stdout);
  expect(JSON.stringify(notes)).toContain(`The grade of ${ungradable} trials may be by checks that have changed`);
  expect(JSON.stringify(notes)).toContain(`Known spending: $${all}.0`);

  const plan = JSON.parse((await project.run("--extend", "--dry-run", "--json")).stdout);
  expect(plan.work).toMatchObject({ run: 0, regrade: 0, reuse: regraded, cannot_regrade: ungradable });
  const kept = await project.run("--extend");
  expect([kept.exitCode, kept.stderr, project.paid()]).toEqual([3, expect.stringContaining("run --rerun"), all]);

  const paid = await project.run("--rerun");
  expect([paid.exitCode, project.paid()], paid.stderr).toEqual([0, all + ungradable]);
  expect(project.records().filter(({ stale_grade }) => stale_grade)).toEqual([]);
  expect([project.records().length, project.glob("jobs/*/.history/retried/*/*/result.json").length]).toEqual([
    all,
    ungradable,
  ]);
});

const CHECK = `from connector_evals import answer
from rewardkit import criterion


@criterion
def right(workspace) -> bool:
    return answer(workspace / "answer.txt") == "42"
`;

test("a comment in check.py runs only the verifier, and a kill meanwhile loses nothing", async () => {
  const files = { ...task("sum", "echo 42 > /app/answer.txt", ""), "tasks/sum/tests/check.py": CHECK };
  const project = paidProject(
    { ...files, "tasks/sum/tests/test.sh": "#!/bin/bash\nrewardkit /tests\n" },
    { n_attempts: 3, n_concurrent_trials: 1 },
  );
  await project.run();
  const before = project.records();
  project.write({ "tasks/sum/tests/check.py": `# Why\n${CHECK}` });
  expect((await project.regrade("--dry-run")).stdout).toContain(
    "3 to regrade (sum in cli): the task's tests/ changed.",
  );

  const killed = project.regrade("--json");
  let started = 0;
  for await (const line of createInterface({ input: killed.stdout }))
    if (JSON.parse(line).event === "phase" && ++started === 2) killed.kill("SIGKILL");
  await killed;
  expect(project.records().map(({ outcome }) => outcome)).toEqual(["passed", "passed", "passed"]);
  expect(project.records().filter(({ stale_grade }) => stale_grade)).toHaveLength(2);

  // Fewer attempts are asked for, but the others still count.
  const { exitCode, stderr } = await project.run("--extend", "-k", "1");
  expect([exitCode, project.paid()], stderr).toEqual([0, 3]);
  expect(project.records()).toMatchObject(
    before.map(({ dir, usage, identity, started_at }) => ({
      dir,
      usage,
      identity,
      started_at,
      reward: 1,
      regrades: 1,
    })),
  );
  expect(project.glob("jobs/*/.history/regraded/*/*/1/verifier/reward.json")).toHaveLength(3);
  expect(project.glob("jobs/*/.incoming/**")).toEqual([]);
});

test("a verifier's error is retried before the cleanup, and on resume only the verifier runs", async () => {
  const cleanup = {
    "cleanup.sh": `#!/bin/bash\n${ask("remove")} || true\n`,
    toml: "env = {SHOP_TOKEN = '${SHOP_TOKEN}'}",
  };
  const project = paidProject({
    ...task("busy", ANSWER, `${ask("busy")} && ${RIGHT}`, cleanup),
    ...task("broken", ANSWER, `${RIGHT}; exit 1; true`),
    ...task("down", ANSWER, ask("down")),
  });
  const first = await project.run("-r", "2");
  expect([first.exitCode, project.paid()], first.stderr).toEqual([3, 3]);
  expect(project.records()).toMatchObject([
    { task: "broken", error: { cause: "verifier" } },
    { task: "busy", outcome: "passed", warnings: [expect.stringMatching(/verifier ran again.*503/)] },
    { task: "down", error: { in_verifier: true } },
  ]);

  project.write(check("broken", RIGHT));
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.paid(), project.outcomes()], stderr).toEqual([
    3,
    3,
    { broken: "passed", busy: "passed", down: "error" },
  ]);
  expect(stderr).toMatch(/1 trial cannot be regraded \(down in cli\).*\/down, which was not recorded/);
  expect(stderr).not.toContain("The same command runs");
  expect(project.glob("jobs/*/*/broken*/exception.txt")).toEqual([]);

  project.write(check("down", "test -s /app/answer.txt"));
  expect([(await project.regrade()).exitCode, project.paid()]).toEqual([0, 3]);
  expect(JSON.parse(project.read(project.glob("jobs/*/run.json")[0])).finished_at).not.toBeNull();
});

test("regrade needs none of the run's flags, and grades no work by the checks of another task", async () => {
  const project = paidProject({ ...task("a", ANSWER, `${RIGHT} && false`), ...task("b", ANSWER, RIGHT) });
  expect(await project.regrade()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no run named") });
  await project.run("--connector", "cli,none", "-m", "test/other");
  project.write({ ...check("a", RIGHT), ...task("b", "echo 7 > /app/answer.txt", "grep -q 7 /app/answer.txt") });
  const { exitCode, stderr } = await project.regrade();
  expect([exitCode, project.paid()], stderr).toEqual([3, 4]);
  expect(stderr).toContain("2 trials cannot be regraded (b in cli, none): the task's instruction.md changed too.");
  expect(project.records().map(({ task, arm, outcome, regrades }) => [task, arm, outcome, regrades])).toEqual([
    ["a", "cli", "passed", 1],
    ["b", "cli", "passed", undefined],
    ["a", "none", "failed", 1],
    ["b", "none", "failed", undefined],
  ]);
});

test("neither a check that fills the memory nor a file that cannot be kept has the agent paid again", async () => {
  // The longest path that a sandbox allows is too long below the trial's folder.
  const deep = `cd /logs/agent; d=$(printf '%0200d/' {1..20}); mkdir -p $d; echo x > $d$(printf '%050d' 1)`;
  const project = paidProject({
    ...task("greedy", ANSWER, RIGHT),
    ...task("deep", `${ANSWER}; ${deep}`, RIGHT),
    // The command sees a machine with 400 MB, so that the default limit is small.
    "small.cjs": 'require("node:os").totalmem = () => 400 * 2 ** 20; require("node:module").syncBuiltinESMExports();',
  });
  const first = await project.run();
  const passed = { deep: "passed", greedy: "passed" };
  expect([first.exitCode, project.outcomes()], first.stderr).toEqual([0, passed]);

  project.write(check("greedy", take(250)));
  const args = ["-r", "./small.cjs", CLI, "regrade", "configs/study.yaml"];
  const { exitCode, stderr } = await execa(process.execPath, args, { cwd: project.dir, reject: false });
  expect([exitCode, project.outcomes()], stderr).toEqual([3, passed]);
  expect(stderr).toMatch(/cannot be regraded \(greedy in cli\).*200 MB of memory/);

  project.write(check("greedy", `${RIGHT} && true`));
  expect([(await project.run("--extend")).exitCode, project.outcomes(), project.paid()]).toEqual([0, passed, 2]);
});

test("a log that the config leaves out is not kept for regrading either", async () => {
  const agents = [{ import_path: "paid:Paid", model_name: "test/paid", exclude_logs: ["*.private"] }];
  const project = paidProject(task("a", `${ANSWER}; echo $((6 * 7))nd > /logs/agent/a.private`, RIGHT), { agents });
  const { stderr } = await project.run();
  expect(project.outcomes(), stderr).toEqual({ a: "passed" });
  expect(project.glob("jobs/**").filter((path) => project.read(path).includes("42nd"))).toEqual([]);
});
