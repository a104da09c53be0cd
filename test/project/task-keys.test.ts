import { join } from "node:path";
import { execa } from "execa";
import fg from "fast-glob";
import { expect, test } from "vitest";
import { packagePath } from "../../src/base/package.ts";
import { readToml } from "../../src/project/document.ts";
import { HARBOR_TASK_KEYS, nearMisses, OLDER_NAMES } from "../../src/project/task-keys.ts";
import { NETWORK_MODES } from "../../src/project/task-schema.ts";
import { installHarbor } from "../../src/toolbox/harbor.ts";
import { shopProject } from "../support/shop.ts";

const DESCRIBE = `import harbor, json, typing
from pydantic import BaseModel
from harbor.models.task.config import NetworkMode, TaskConfig

def keys(kind):
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        hints = typing.get_type_hints(kind)
        return {field.alias or name: keys(hints[name]) for name, field in kind.model_fields.items()}
    return next(filter(None, map(keys, typing.get_args(kind))), None)

older = TaskConfig.model_validate({"version": "9", "environment": {"memory": "1G", "storage": "2G"}})
print(json.dumps({"keys": keys(TaskConfig), "modes": list(NetworkMode), "older": older.model_dump(mode="json"), "dir": harbor.__path__[0]}))`;

test("our keys are those of the installed Harbor's model, and its own tasks and ours have no near miss", async () => {
  const { python } = await installHarbor({ say: () => {} });
  const { keys, modes, older, dir } = JSON.parse((await execa(python, ["-c", DESCRIBE])).stdout);
  expect(HARBOR_TASK_KEYS).toEqual(keys);
  expect(NETWORK_MODES).toEqual(modes);
  const filled = { ...older, ...older.environment };
  expect(Object.values(OLDER_NAMES).map((name) => filled[name])).toEqual(["9", 1024, 2048]);
  const files = [
    ...fg.sync("{analyze,cli/annotator}/*/task.toml", { cwd: dir, absolute: true }),
    ...fg.sync("tasks/*/task.toml", { cwd: packagePath(), absolute: true }),
  ];
  expect(files.filter((file) => file.startsWith(dir)).length).toBeGreaterThan(0);
  expect(files.flatMap((file) => nearMisses(readToml(file), false))).toEqual([]);
});

const projectWith = (toml) => shopProject({ "tasks/buy/task.toml": `${toml}\n[connector_evals]\napps = ["shop"]\n` });
const BUY = "connector: mcp\ntasks: [tasks/buy]\n";

test.each([
  ['[environment]\nnetwork-mode = "no-network"', 'Did you mean "network_mode"?'],
  ['[agent]\nnetworkMode = "no-network"', 'Did you mean "network_mode"?'],
  ['[environment]\nnetwork = "no-network"', 'Did you mean "network_mode"?'],
  ["[agent]\ntimeout_secs = 5", 'Did you mean "timeout_sec"?'],
  ["[agent]\ntimeout = 5", 'Did you mean "timeout_sec"?'],
  ["[verifier]\ntimeout_minutes = 5", 'Did you mean "timeout_sec"?'],
  ["[verifier.environment]\nmemory_gb = 5", 'Did you mean "memory_mb"?'],
  ["[environment]\ncpu = 1", 'Did you mean "cpus"?'],
  ['[[environment.mcp_servers]]\ncomand = "x"', 'Did you mean "command"?'],
  ["\n[agnet]", 'Did you mean "agent"?'],
  ["\ntimeout_sec = 5", 'Put "timeout_sec" under [agent] or [verifier].'],
  ["[agent]\nallow_internet = false", 'Put "allow_internet" under [environment].'],
  ['[environment]\nnetwork_mode = "no_network"', 'Did you mean "no-network"?'],
  ["[agent]\ntimeout_sec = 0", "more than 0"],
])("%j is refused at its line", (toml, fix) => {
  const [problem, ...rest] = projectWith(toml).problems(BUY);
  expect([problem, problem, rest]).toEqual([
    expect.stringMatching(/^tasks\/buy\/task.toml:2: /),
    expect.stringContaining(fix),
    [],
  ]);
});

test("a step's keys are checked too", () => {
  const { problems } = projectWith('[[steps]]\nname = "one"\n[steps.agent]\ntimeout_secs = 5');
  expect(problems(BUY)).toContainEqual(expect.stringMatching(/task.toml:4: unknown key "timeout_secs"/));
});

test("free-form tables, older names and unknown keys that resemble no real one are accepted", () => {
  const toml = `version = "1.0"
tags = ["a"]
constructor = 1
[metadata]
timeout_secs = 5
network-mode = "any"
[agent]
timeout_sec = "30"
max_turns = 3
[verifier]
restart_environment = false
env = { timeout = "5" }
[environment]
memory = "2G"
storage = "10G"
allow_internet = false
[resources]
cpu = 1`;
  expect(projectWith(toml).problems(BUY)).toEqual([]);
});

test("only a lost limit counts against a downloaded task", () => {
  const { dir } = projectWith('[task]\nauthor = "x"\n[agent]\ntimeout_secs = 5');
  const lines = (downloaded) =>
    nearMisses(readToml(join(dir, "tasks/buy/task.toml")), downloaded).map(({ line }) => line);
  expect([lines(false), lines(true)]).toEqual([[2, 4], [4]]);
});

test("check, run and --dry-run all refuse a near miss", async () => {
  const { cli, write } = projectWith("[agent]\ntimeout_secs = 5");
  write({ "configs/study.yaml": BUY });
  for (const args of [["check"], ["run", "configs/study.yaml"], ["run", "configs/study.yaml", "--dry-run"]]) {
    const { exitCode, all } = await cli(args, { all: true });
    expect([exitCode, all]).toEqual([2, expect.stringMatching(/tasks\/buy\/task.toml:2: .*"timeout_sec"/)]);
  }
});
