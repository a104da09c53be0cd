import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALL_TASKS, cellFiles, shopProject, taskFiles } from "../support/shop.ts";

const BUY = "connector: mcp\ntasks: [tasks/buy]\n";
const BOTH = "connector: cli\ntasks: [tasks/notify]\n";
const laughs = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

test.each([
  [
    "a missing cell",
    {},
    "tasks: [tasks/buy]\nconnectors:\n  - cli\n  - mpc",
    /^configs\/study.yaml:4: app "shop" has no connector "mpc": apps\/shop\/mpc\/cell.yaml .*cli, mcp, skill\.$/,
  ],
  [
    "a missing app",
    taskFiles("buy", { apps: ["shpo"] }),
    BUY,
    /^tasks\/buy\/task.toml:4: there is no app "shpo".*Did you mean "shop"/,
  ],
  [
    "a missing task",
    {},
    "connector: mcp\ntasks:\n  - path: tasks/byu",
    /^configs\/study.yaml:3: there is no task at tasks\/byu.*Did you mean "buy"/,
  ],
  [
    "a glob that matches nothing",
    {},
    `connector: mcp\n${ALL_TASKS}    task_names: [buy, "x-*"]`,
    /:3: no task matches "x-\*"/,
  ],
  [
    "an unknown key",
    {},
    `${BUY}n_atempts: 2`,
    /^configs\/study.yaml:3: unknown key "n_atempts". Did you mean "n_attempts"/,
  ],
  ["an unknown key of an agent", {}, `${BUY}agents:\n  - name: codex\n    model: x`, /:5: unknown key "model"/],
  [
    "an unknown key of a task",
    taskFiles("buy", { toml: "conectors = []" }),
    BUY,
    /task.toml:5: unknown key "conectors"/,
  ],
  [
    "a misspelt table",
    { "tasks/buy/task.toml": '[connector-evals]\napps = ["shop"]' },
    BUY,
    /task.toml:1: unknown table/,
  ],
  ["a wrong type", {}, `${BUY}n_attempts: many`, /:3: n_attempts: is text. Write a number/],
  ["broken YAML", cellFiles("shop", "mcp", "a: 1\n\tb: 2\n"), BUY, /^apps\/shop\/mcp\/cell.yaml:\d: broken YAML/],
  [
    "broken TOML",
    { "tasks/buy/task.toml": 'version = "1.0"\napps = [shop]\n' },
    BUY,
    /^tasks\/buy\/task.toml:2: broken TOML/,
  ],
  ["a non-breaking space", {}, `${BUY}n_attempts:\u00a02\nbaseline: mcp`, /:3: this line has a non-breaking space/],
  [
    "a Markdown fence",
    { "tasks/buy/task.toml": 'version = "1.0"\n```\n' },
    BUY,
    /task.toml:2: this is the fence of a Markdown code block/,
  ],
  [
    "an empty header",
    cellFiles("shop", "mcp", "mcp_servers:\n  - name: x\n    url: http://x.test\n    headers:\n      X-Key:\n"),
    BUY,
    /cell.yaml:5: .*X-Key.* is empty. Give it a value/,
  ],
  ["two ways to choose arms", {}, `${BUY}connectors: [cli]`, /:3: connector and connectors each choose the arms/],
  ["no connector", {}, "tasks: [tasks/buy]", /no connector is chosen/],
  [
    "an app that an arm leaves out",
    {},
    "app_connectors: {shop: cli}\ntasks: [tasks/notify]",
    /:1: .* no connector for app "mail"/,
  ],
  ["an unknown baseline", {}, `${BUY}baseline: cli`, /:3: there is no arm "cli"/],
  [
    "a skill glob with no match",
    cellFiles("shop", "mcp", "skills:\n  - nowhere/*"),
    BUY,
    /cell.yaml:2: "nowhere\/\*" matches no folder/,
  ],
  [
    "a server with no address",
    cellFiles("shop", "mcp", "mcp_servers:\n  - name: x"),
    BUY,
    /cell.yaml:2: server "x" needs either/,
  ],
  ["both cell.yaml and cell.yml", { "apps/shop/mcp/cell.yml": "" }, BUY, /cell.yml: cell.yaml is here too/],
  [
    "a token written into a cell",
    cellFiles("shop", "cli", `setup_env:\n  T: shop_${"a1".repeat(12)}`),
    BUY,
    /cli\/cell.yaml:2: T holds a token itself\. Move it to .env, and write \$\{NAME\} here\.$/,
  ],
  [
    "a variable with two values",
    cellFiles("mail", "cli", "environment_env:\n  SHOP_TOKEN: x"),
    BOTH,
    /^apps\/shop\/cli\/cell.yaml:2: the agent's variable SHOP_TOKEN clashes with the one in apps\/mail\/cli\/cell.yaml:2/,
  ],
  [
    "two servers of one name",
    cellFiles("mail", "mcp", "mcp_servers: [{name: shop, command: x}]"),
    "connector: mcp\ntasks: [tasks/notify]",
    /the server "shop" clashes .*mail\/mcp/,
  ],
  [
    "two skills of one name",
    { "apps/mail/skill/skills/shop-cli/SKILL.md": "x" },
    "connector: skill\ntasks: [tasks/notify]",
    /the skill "shop-cli" clashes/,
  ],
  ["a name that leads out of its folder", {}, `${BUY}job_name: ../../x`, /:3: job_name: use letters/],
  ["a file that is not UTF-8", { ".env": Buffer.from("\ufeffA=b", "utf16le") }, BUY, /^.env: is not UTF-8/],
  ["a file past the size limit", {}, `${BUY}#${"x".repeat(3e6)}`, /the limit is 2 MiB/],
  ["aliases past their limit", {}, `a0: &a0 x\n${laughs}`, /aliases cannot be expanded/],
  ["an alias of itself", {}, "a: &a [*a]", /aliases cannot be expanded/],
  ["a glob that YAML takes for an alias", {}, `${BUY}${ALL_TASKS}    task_names: [*-slow]`, /:5: .*alias.* in quotes/],
  [
    "a value that YAML takes for a tag",
    cellFiles("shop", "mcp", "setup_env:\n  A: !abc"),
    BUY,
    /:2: .*tag.* in quotes/,
  ],
  ["a variable inside braces", cellFiles("shop", "mcp", "setup_env: {A: ${B}}"), BUY, /:1: broken YAML.* in quotes/],
  ["a number too small", {}, `${BUY}n_attempts: 0`, /:3: n_attempts: is 0. Write at least 1\.$/],
  ["a number too large", {}, `${BUY}n_concurrent_trials: 5000`, /:3: .* is 5000. Write at most 1024\.$/],
  ["a task for no connector", taskFiles("buy", { toml: "connectors = []" }), BUY, /task.toml:5: .* is an empty list/],
  ...["$B", "Bearer $B", "${B-c}", "${B:?c}", "${ B }", "${B", "${B:-${C}}"].map((value) => [
    `the variable ${value}`,
    cellFiles("shop", "cli", `environment_env:\n  A: ${value}`),
    BOTH,
    /cli\/cell.yaml:2: A names a variable in a form that is not read/,
  ]),
  [
    "an agent's server with the name of a cell's",
    {},
    `${BUY}agents:\n  - name: codex\n    mcp_servers: [{name: shop, command: x}]`,
    /study.yaml:5: the server "shop" clashes with the one in apps\/shop\/mcp\/cell.yaml:2/,
  ],
  [
    "an agent's skill with the name of a cell's",
    { "mine/shop-cli/SKILL.md": "x" },
    "connector: skill\ntasks: [tasks/buy]\nagents: [{name: codex, skills: [mine/shop-cli]}]",
    /study.yaml:3: the skill "shop-cli" clashes/,
  ],
  [
    "an agent's missing skill",
    {},
    `${BUY}agents: [{name: codex, skills: [nope]}]`,
    /:3: "nope" is no folder with a SKILL/,
  ],
  ["too many trials", {}, `${BUY}n_attempts: 1000000000`, /:3: that makes 1000000000 trials/],
])("%s is named with its place and its fix", (_, files, config, message) => {
  expect(shopProject(files).problems(config)).toEqual([expect.stringMatching(message)]);
});

test("missing files are named", () => {
  const project = shopProject();
  for (const path of ["tasks/buy/tests/test.sh", "tasks/refund/task.toml", "apps/shop/mcp/instruction.md"])
    rmSync(join(project.dir, path));
  expect(project.problems(`connector: mcp\n${ALL_TASKS}`).map((line) => line.split(": does not exist")[0])).toEqual([
    "apps/shop/mcp/instruction.md",
    "tasks/buy/tests/test.sh",
    "tasks/refund/task.toml",
  ]);
});

test.each(["configs/study.yaml", "study", "configs"])("for the config %s, those that exist are named", async (path) => {
  const { exitCode, stderr } = await shopProject({ "configs/study.yml": BUY }).cli(["run", path]);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/is not a config file.*: configs\/study\.yml\.$/)]);
});

test("a run lists all mistakes together, exits 2 and writes nothing", async () => {
  const project = shopProject({
    ...taskFiles("refund", { apps: ["nope"] }),
    "configs/study.yaml": `connectors: [mcp, mpc]\ncolour: red\n${ALL_TASKS}`,
  });
  symlinkSync("..", join(project.dir, "tasks/buy/tests/loop"));
  rmSync(join(project.dir, "tasks/notify/solution"), { recursive: true });
  const { exitCode, stderr, stdout } = await project.cli(["run", "configs/study.yaml", "-e", "local"]);
  expect([exitCode, stdout]).toEqual([2, ""]);
  for (const part of [
    'unknown key "colour"',
    'no app "nope"',
    'no connector "mpc"',
    "apps/shop/mcp/cell.yaml:5: SHOP_TOKEN is not set",
    "makes a loop",
    "tasks/notify/solution/solve.sh: does not exist, and the oracle agent runs it",
  ]) {
    expect(stderr).toContain(part);
  }
  expect([...project.glob("jobs/**"), ...project.glob("tasks/*/environment/**")]).toEqual([]);
});
