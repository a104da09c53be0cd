import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { planRun } from "../../src/plan/plan.ts";
import { materializeRun, prepareRun } from "../../src/prepare/prepare.ts";
import { usedFromLib } from "../../src/prepare/task-inputs.ts";
import { readStudy } from "../../src/project/study.ts";
import { writeManifest } from "../../src/record/manifest.ts";
import { describeRun } from "../../src/run/describe-run.ts";
import { errorsLast, keyOf, planReuse } from "../../src/store/reuse.ts";
import { planWork } from "../../src/store/work.ts";
import { config } from "../run/support.ts";
import { tempDir } from "../support/project.ts";
import { cellFiles, shopProject, taskFiles } from "../support/shop.ts";

const study = ({ arms = "[mcp, cli, skill]", agent = "", model = "a/b", others = "", more = "" } = {}) =>
  config(
    `connectors: ${arms}\nagents: [{import_path: 'mine:Agent', model_name: ${model}, ${agent}}${others}]\n${more}`,
  );
const env = ({
  token = "shop_0123456789abcdefgh",
  region = "eu",
  url = "https://me:first-1234@api.mail.test/v1",
} = {}) => ({
  ".env": `SHOP_TOKEN=${token}\nMAIL_TOKEN=mail_0123456789abcdefgh\nMAIL_REGION=${region}\nMAIL_URL=${url}\n`,
});
const TOML = taskFiles("buy")["tasks/buy/task.toml"];
const FILES = {
  ...study(),
  ...env(),
  "mine.py": "",
  "tasks/buy/tests/check.py": "a = 1\nb = 2\n",
  "tasks/buy/environment/legacy.py": "a = 1\n",
  "tasks/refund/task.toml": `${TOML}[verifier.env]\nMODEL = "\${JUDGE:-a}"\n`,
  "apps/shop/lib/shop.py": "a = 1\n",
  "apps/mail/cli/setup.sh": 'python3 -m seeding\nsource "$CONNECTOR_EVALS_LIB/mail/fill.sh"\n',
  "apps/mail/lib/seeding.py": "import deep\n",
  "apps/mail/lib/deep.py": "b = 1\n",
  "apps/mail/lib/truth.py": "c = 1\n",
  "apps/shop/skill/skills/shop-cli/more.md": "More.\n",
  "apps/mail/mcp/cell.yaml":
    "mcp_servers: [{name: mail, command: mail-server}]\nsetup_env: {REGION: '${MAIL_REGION}', URL: '${MAIL_URL}'}",
  "images/base/mail-server.sh": "#!/bin/sh\n",
};

function prepare(dir, mode) {
  const read = readStudy(join(dir, "configs/study.yaml"), {});
  return prepareRun(read, planRun(read), mode);
}

const trialsIn = async (dir) => (await prepare(dir)).trials;

const stored = (trials, outcome = "passed") =>
  trials.map(({ label, identity, inputs, attempt }) => ({
    ...label,
    identity,
    inputs,
    attempt,
    outcome,
    seconds: { verifier: 1 },
  }));
const names = (trials) => trials.map(({ label }) => `${label.task}/${label.arm}`).sort();
const each = (tasks, arms) => tasks.flatMap((task) => arms.map((arm) => `${task}/${arm}`));
const TASKS = ["buy", "notify", "refund"];
const ARMS = ["cli", "mcp", "skill"];
const ALL = each(TASKS, ARMS);

test.each([
  ["a rotated token", env({ token: "shop_zyxwvutsrq9876543210" }), []],
  ["limits", study({ more: "n_concurrent_trials: 9\nmax_retries: 2\nmax_cost_usd: 5\nbaseline: cli" }), []],
  [
    "an app's own limit",
    {
      "apps/mail/app.yaml":
        "hosts: [api.mail.test]\ncommands: [mail]\ntoken_prefixes: [mail_]\nmax_concurrent_trials: 1",
    },
    [],
  ],
  ["the order of the arms", study({ arms: "[skill, cli, mcp]" }), []],
  ["another app's new cell", cellFiles("chat", "mcp", "mcp_servers: [{name: chat, url: 'https://chat.test/'}]"), []],
  ["an unused cell", cellFiles("shop", "mcp-v2", "mcp_servers: [{name: shop, url: 'https://v2.shop.test/'}]"), []],
  ["an unused command", { "images/base/other.sh": "#!/bin/sh\n" }, []],
  [
    "line ends and stray files",
    { "apps/shop/mcp/instruction.md": "Use shop through mcp.\r\n", "tasks/buy/.DS_Store": "x" },
    [],
  ],
  [
    "what tools and editors leave",
    Object.fromEntries(
      ["tasks/buy", "tasks/buy/tests", "apps/shop/lib", "apps/shop/skill/skills/shop-cli"].flatMap((dir) =>
        [".ruff_cache/0.9/1", ".mypy_cache/a", ".pytest_cache/a", ".idea/a.xml", ".vscode/settings.json"]
          .concat("#a.py#", ".a.py.swo", "a.py.orig", "a.pyc", ".coverage")
          .map((name) => [`${dir}/${name}`, "x"]),
      ),
    ),
    [],
  ],
  [
    "Windows line ends in code",
    {
      "tasks/buy/tests/check.py": "a = 1\r\nb = 2\r\n",
      "apps/shop/lib/shop.py": "a = 1\r\n",
      "apps/shop/skill/skills/shop-cli/more.md": "More.\r\n",
    },
    [],
  ],
  [
    "lists of what is no secret",
    {
      ...study({ more: "not_secret: [MAIL_REGION]" }),
      "apps/mail/app.yaml": "hosts: [api.mail.test]\ncommands: [mail]\ntoken_prefixes: [mail_]\nnot_secret: [A]",
    },
    [],
  ],
  ["a URL's password", env({ url: "https://me:other-9876@api.mail.test/v1" }), []],
  [
    "what a model never meets",
    { "tasks/buy/solution/solve.sh": "", "tasks/buy/cleanup.sh": "", "tasks/buy/task.toml": `# Why\n${TOML}` },
    [],
  ],
  ["one more attempt", study({ more: "n_attempts: 2" }), ALL],
  ["a new arm", study({ arms: "[mcp, cli, skill, none]" }), each(TASKS, ["none"])],
  ["a new task", taskFiles("ship"), each(["ship"], ARMS)],
  ["a new agent", study({ others: ", {name: nop}" }), ALL],
])("%s: nothing is outdated, and only what is new runs", async (_, edit, pending) => {
  const reuse = await afterEdit(edit);
  expect([names(reuse.pending), reuse.reused.length, reuse.superseded]).toEqual([pending, ALL.length, []]);
});

test.each([
  ["a cell's instruction", { "apps/shop/mcp/instruction.md": "Other.\n" }, each(TASKS, ["mcp"])],
  ["a cell's new script", { "apps/mail/mcp/setup.sh": "true\n" }, ["notify/mcp"]],
  ["a skill", { "apps/mail/skill/skills/mail-cli/SKILL.md": "# Other\n" }, ["notify/skill"]],
  [
    "a cell that another extends",
    { "apps/mail/cli/cell.yaml": "environment_env: {A: b}" },
    ["notify/cli", "notify/skill"],
  ],
  ["a command that a cell uses", { "images/base/mail-server.sh": "#!/bin/sh\ntrue\n" }, ["notify/mcp"]],
  ["a variable that is no secret", env({ region: "us" }), ["notify/mcp"]],
  ["the rest of a URL", env({ url: "https://me:first-1234@api.mail.test/v2" }), ["notify/mcp"]],
  ["the line ends of a task's data", { "tasks/buy/environment/legacy.py": "a = 1\r\n" }, each(["buy"], ARMS)],
  ["a task's time limit", { "tasks/buy/task.toml": `${TOML}[agent]\ntimeout_sec = 5\n` }, each(["buy"], ARMS)],
  [
    "a module that a script reaches through another",
    { "apps/mail/lib/deep.py": "b = 2\n" },
    ["notify/cli", "notify/skill"],
  ],
  ["a shared script that a set-up names", { "apps/mail/lib/fill.sh": "true\n" }, ["notify/cli", "notify/skill"]],
  ["shared data", { "apps/mail/lib/seed.json": "[]" }, each(["notify"], ARMS)],
  ["the model", study({ model: "a/c" }), ALL],
  ["the agent's settings", study({ agent: "kwargs: {max_turns: 3}" }), ALL],
  ["the agent's code", { "mine.py": "# Other\n" }, ALL],
  ["how escapes are scored", study({ more: "allow_escapes: true" }), ALL],
])("an edit to %s reruns just the trials that it touches", async (_, edit, pending) => {
  const reuse = await afterEdit(edit);
  expect([names(reuse.pending), reuse.superseded.length]).toEqual([pending, pending.length]);
});

test.each([
  ["a task's check", { "tasks/buy/tests/test.sh": "#!/bin/bash\n" }, each(["buy"], ARMS), "the task's tests/"],
  [
    "the verifier's table",
    { "tasks/buy/task.toml": `${TOML}[verifier]\ntimeout_sec = 5\n` },
    each(["buy"], ARMS),
    "the task's task.toml",
  ],
  [
    "the judge's model in .env",
    { ".env": `${env()[".env"]}JUDGE=b\n` },
    each(["refund"], ARMS),
    "the task's variables",
  ],
  [
    "a module that only checks use",
    { "apps/mail/lib/truth.py": "c = 2\n" },
    each(["notify"], ARMS),
    "the lib/ of mail",
  ],
  ["a script that only checks use", { "apps/mail/lib/truth.sh": "true\n" }, each(["notify"], ARMS), "the lib/ of mail"],
  [
    "an app's verifier_env",
    { "apps/mail/app.yaml": "hosts: [api.mail.test]\ncommands: [mail]\ntoken_prefixes: [mail_]\nverifier_env: {A: b}" },
    each(["notify"], ARMS),
    "the verifier_env of mail",
  ],
])("an edit to %s runs no agent, and regrades the trials that it touches", async (_, edit, regraded, what) => {
  const { pending, superseded, regrades } = await afterEdit(edit);
  expect([pending, superseded, names(regrades.map(({ planned }) => planned))]).toEqual([[], [], regraded]);
  expect(regrades[0].reason).toBe(`${what} changed`);
});

async function afterEdit(edit) {
  const project = shopProject(FILES);
  const current = stored(await trialsIn(project.dir));
  project.write(edit);
  return planWork(await trialsIn(project.dir), { current, superseded: [] }, { keepUnplanned: false, rerun: false });
}

test("a moved project keeps its identities, also once it is materialized", async () => {
  const project = shopProject(FILES);
  const before = (await trialsIn(project.dir)).map(keyOf);
  expect((await project.cli(["materialize"])).exitCode).toBe(0);
  const moved = join(tempDir(), "else where");
  cpSync(project.dir, moved, { recursive: true });
  expect((await trialsIn(moved)).map(keyOf)).toEqual(before);
});

test("a task that builds from generated files has one identity, from a fresh clone's first run on", async () => {
  const project = shopProject(FILES);
  await project.cli(["materialize", "tasks/buy"]);
  project.write({
    "tasks/notify/environment/Dockerfile": `${project.read("tasks/buy/environment/Dockerfile")}RUN true\n`,
    "configs/study.yaml": project.read("configs/study.yaml").replace("local", "docker"),
  });
  const { prepared } = materializeRun(await prepare(project.dir));
  expect(project.glob("tasks/notify/environment/**").length).toBeGreaterThan(1);
  expect(prepared.trials.map(keyOf)).toEqual((await trialsIn(project.dir)).map(keyOf));
});

test("a file that an agent's settings name is found from the project's root, and is part of the identity", async () => {
  const agent = "kwargs: {prompt_template_path: prompt.j2}, load_trajectory: start.json";
  const project = shopProject({ ...FILES, ...study({ agent }), "prompt.j2": "{{ instruction }}", "start.json": "{}" });
  const before = await prepare(project.dir);
  project.write({ "prompt.j2": "Hurry. {{ instruction }}" });
  expect.soft(names(planReuse(await trialsIn(project.dir), stored(before.trials), [], false).pending)).toEqual(ALL);
  expect(before.agents[0].config).toMatchObject({
    kwargs: { prompt_template_path: join(project.dir, "prompt.j2") },
    load_trajectory: join(project.dir, "start.json"),
  });
});

test.each([
  ["resume", "unfinished", "docker"],
  ["extend", "finished", "docker"],
  ["resume", "finished", "local"],
  ["fresh", "unfinished", "local"],
])("with no engine, %s after a Docker run that is %s makes `auto` mean %s", async (mode, state, sandbox) => {
  const project = shopProject(FILES);
  project.write({ "configs/study.yaml": project.read("configs/study.yaml").replace("local", "auto") });
  vi.stubEnv("PATH", tempDir());
  onTestFinished(() => void vi.unstubAllEnvs());
  const manifest = describeRun(await prepare(project.dir));
  const commands = { [Object.keys(manifest.commands)[0]]: state };
  writeManifest(join(project.dir, "jobs/study-1"), { ...manifest, commands, sandbox: "docker" });
  expect((await prepare(project.dir, mode)).sandboxType).toBe(sandbox);
});

test("errors run again, after the rounds that never ran", async () => {
  const trials = await trialsIn(shopProject(FILES).dir);
  const reuse = planReuse(
    trials,
    [...stored(trials.slice(0, 2), "error"), ...stored([trials[2]], "failed")],
    [],
    false,
  );
  expect(errorsLast(reuse)).toEqual([...trials.slice(3), ...trials.slice(0, 2)]);
});

test.each([
  ['for file in "$CONNECTOR_EVALS_LIB"/mail/*; do source "$file"; done', true],
  ['source "$CONNECTOR_EVALS_LIB/mail/$KIND.sh"', true],
  ['cd "$CONNECTOR_EVALS_LIB/mail" && run-parts .', true],
  ['source "$(dirname "$0")/seed-$KIND.sh"', true],
  ['source "$CONNECTOR_EVALS_LIB"/mail/api.sh', false],
])("whether `%s` may reach a script that it does not name: %s", (content, reaches) => {
  const lib = [{ path: "truth.sh", content: "" }];
  expect(usedFromLib(lib, [{ path: "setup.sh", content }])).toEqual(reaches ? lib : []);
});
