import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { planExposure } from "../../src/plan/exposure.ts";
import { listTrials } from "../../src/plan/trials.ts";
import { ALL_TASKS, cellFiles, shopProject, taskFiles } from "../support/shop.ts";

const AGENT = "agents:\n  - name: opencode\n    model_name: openrouter/a/b\n";
const outline = (plan) => plan.jobs.map((job) => [job.arm, job.connectors, job.tasks.map((task) => task.name)]);

test("a job is one arm and one set of apps", () => {
  const plan = shopProject().plan(`connectors: [mcp, cli]\nn_attempts: 3\n${ALL_TASKS}`);
  expect(outline(plan)).toEqual([
    ["mcp", { shop: "mcp" }, ["buy", "refund"]],
    ["mcp", { mail: "mcp", shop: "mcp" }, ["notify"]],
    ["cli", { shop: "cli" }, ["buy", "refund"]],
    ["cli", { mail: "cli", shop: "cli" }, ["notify"]],
  ]);
  expect([plan.trials, plan.baseline, plan.problems]).toEqual([18, "mcp", []]);
});

test.each([
  ["connector: cli", [["cli", { mail: "cli", shop: "cli" }]]],
  ["app_connectors: {shop: skill, mail: cli}", [["shop=skill,mail=cli", { mail: "cli", shop: "skill" }]]],
  ["connector: mcp\napp_connectors: {shop: cli}", [["shop=cli", { mail: "mcp", shop: "cli" }]]],
  [
    "connectors: [mcp, none]\napp_connectors: {mail: cli}",
    [
      ["mcp", { mail: "cli", shop: "mcp" }],
      ["none", { mail: "cli", shop: "none" }],
    ],
  ],
  [
    "arms:\n  old: {connector: mcp}\n  mixed: {connector: cli, app_connectors: {mail: cli+skill}}",
    [
      ["old", { mail: "mcp", shop: "mcp" }],
      ["mixed", { mail: "skill", shop: "cli" }],
    ],
  ],
])("arms are chosen by %j", (arms, expected) => {
  const plan = shopProject().plan(`${arms}\ntasks:\n  - path: tasks/notify/\n`);
  expect(plan.jobs.map((job) => [job.arm, job.connectors])).toEqual(expected);
});

test("the JobConfig has the cells' servers, skills, instructions and variables, and no secret", () => {
  const project = shopProject({ ".env": "SHOP_TOKEN=shop_9f8e7d6c5b4a39281706f5e4\nMAIL_TOKEN=abcdefgh12345678\n" });
  const config = `app_connectors: {shop: mcp, mail: skill}\ntasks: [{path: tasks/notify}]\n${AGENT}  - name: oracle\n`;
  const [{ harbor }] = project.plan(config).jobs;
  const armVariables = {
    CONNECTOR_EVALS_CONNECTORS_JSON: '{"mail":"cli","shop":"mcp"}',
    CONNECTOR_EVALS_APPS: "mail,shop",
  };
  expect(harbor.agents[0]).toMatchObject({
    mcp_servers: [{ name: "shop", transport: "stdio", command: "/usr/local/bin/shop-mcp-proxy" }],
    skills: [join(project.dir, "apps/mail/skill/skills/mail-cli")],
    env: { MAIL_TOKEN: "${MAIL_TOKEN}", ...armVariables },
  });
  expect(harbor.agents[1]).toMatchObject({ name: "oracle", mcp_servers: [], skills: [] });
  expect(harbor.verifier.env).toEqual(armVariables);
  expect(harbor.extra_instruction_paths).toEqual(
    ["mail/skill", "shop/mcp"].map((cell) => join(project.dir, "apps", cell, "instruction.md")),
  );
  expect(JSON.stringify(harbor)).not.toMatch(/9f8e7d6c|abcdefgh/);
});

test("a verifier is told the kind where all apps share it, and a skill is a CLI", () => {
  const [{ harbor }] = shopProject().plan("connector: skill\ntasks: [tasks/notify]").jobs;
  expect(harbor.verifier.env.CONNECTOR_EVALS_CONNECTOR).toBe("cli");
});

test("a task is skipped for the arms that it leaves out, even where the cell is missing", () => {
  const plan = shopProject(taskFiles("buy", { toml: 'connectors = ["cli"]' })).plan(
    "connectors: [mcp, skill, mcpc]\ntasks: [tasks/buy]",
  );
  expect(outline(plan)).toEqual([["skill", { shop: "skill" }, ["buy"]]]);
  expect(plan.skipped.map(({ arm }) => arm)).toEqual(["mcp", "mcpc"]);
  expect(plan.problems).toEqual([]);
});

test("a plain Harbor task runs once, or gains apps by a flag", () => {
  const project = shopProject({ ...taskFiles("plain"), "tasks/plain/task.toml": 'version = "1.0"\n' });
  const config = "connectors: [mcp, cli]\ntasks: [tasks/plain]";
  expect(outline(project.plan(config))).toEqual([["no-apps", {}, ["plain"]]]);
  expect(project.plan(config, { app: ["mail"] }).jobs.map((job) => job.connectors)).toEqual([
    { mail: "mcp" },
    { mail: "cli" },
  ]);
});

test("arms named by numbers keep their names and their order, and the first is the baseline", () => {
  const config = "arms: {2025: {connector: mcp}, 2024: {connector: cli}, 1.10: {connector: cli}}\ntasks: [tasks/buy]\n";
  expect(shopProject().plan(config)).toMatchObject({ arms: ["2025", "2024", "1.10"], baseline: "2025" });
  expect(shopProject().plan(`${config}baseline: 1.10`).baseline).toBe("1.10");
});

test("a shell's own variables in a command, a $ in text and a skill's odd name stay as they are", () => {
  const yaml = `mcp_servers: [{name: s, command: sh, args: [-c, 'serve \${1%/} $HOME']}]
environment_env: {PRICE: $5, A: "\${constructor:-plain}"}
skills: [guide (2)]`;
  const project = shopProject({ ...cellFiles("shop", "mcp", yaml), "guide (2)/SKILL.md": "x" });
  const { jobs, problems } = project.plan(`connector: mcp\ntasks: [tasks/buy]\n${AGENT}`);
  expect(problems).toEqual([]);
  expect(jobs[0].harbor.agents[0]).toMatchObject({
    env: { PRICE: "$5", A: "plain" },
    mcp_servers: [{ args: ["-c", "serve ${1%/} $HOME"] }],
    skills: [join(project.dir, "guide (2)")],
  });
});

test("flags override the config", () => {
  const flags = {
    connector: ["cli"],
    agent: ["nop"],
    nAttempts: 2,
    taskName: ["re*", "buy"],
    excludeTaskName: ["buy"],
  };
  const plan = shopProject().plan(`arms: {a: {connector: mcp}}\nbaseline: a\n${ALL_TASKS}${AGENT}`, flags);
  expect(listTrials(plan).map(({ label }) => label)).toEqual(
    Array(2).fill({ task: "refund", arm: "cli", agent: "nop", model: null, connectors: { shop: "cli" } }),
  );
});

test("ordinary variables are filled in, and secrets are known by name, header, list or shape", () => {
  const yaml = `environment_env: {A: "\${OWNER}/\${REPO:-main}", B: "\${PASSCODE}", C: "\${SHAPED}", D: "\${MY_KEY}", E: "\${MAX_TOKENS:-64}"}
mcp_servers: [{name: s, url: "https://s.test", headers: {Authorization: "\${CREDENTIAL}"}}]`;
  const project = shopProject({
    ...cellFiles("shop", "mcp", yaml),
    "apps/shop/app.yaml": "secrets: [PASSCODE]\ntoken_prefixes: [shop_]",
    ".env": `export OWNER=acme\nPASSCODE=a1\nSHAPED=shop_${"x1".repeat(12)}\nMY_KEY=" 'pasted-0123456789' "\nCREDENTIAL=b2\nREPO=\n`,
  });
  const { jobs, variables } = project.plan("connector: mcp\ntasks: [tasks/buy]");
  expect(jobs[0].harbor.agents[0].env).toMatchObject({
    A: "acme/main",
    B: "${PASSCODE}",
    C: "${SHAPED}",
    D: "${MY_KEY}",
    E: "64",
  });
  expect([...variables.secrets.keys()].sort()).toEqual(["CREDENTIAL", "MY_KEY", "PASSCODE", "SHAPED"]);
  expect(variables.secrets.get("MY_KEY")).toEqual({ value: "pasted-0123456789", apps: ["shop"] });
});

test("a token that no gateway can guard is refused, unless the config exposes it", () => {
  const plan = shopProject({ "apps/shop/app.yaml": "", ".env": "SHOP_TOKEN=0123456789abcdef" }).plan(
    "connectors: [mcp, cli]\ntasks: [tasks/buy]",
  );
  const exposure = (expose_secrets, gateway) => planExposure(plan, { config: { agents: [], expose_secrets } }, gateway);
  expect(exposure(false, true).problems).toMatchObject([
    { file: expect.stringMatching(/cli\/cell.yaml$/), line: 2, message: expect.stringMatching(/hosts .* unknown/) },
  ]);
  expect(exposure(false, false).problems[0].message).toMatch(/no gateway.*expose_secrets/);
  expect(exposure(true, true)).toEqual({ exposed: new Set(["SHOP_TOKEN"]), problems: [] });
});

test("at any moment of a run, no arm is more than one trial ahead of another", () => {
  const project = shopProject();
  const arms = fc.shuffledSubarray(["mcp", "cli", "skill", "none"], { minLength: 2 });
  fc.assert(
    fc.property(arms, fc.integer({ min: 1, max: 6 }), (connectors, attempts) => {
      const plan = project.plan(
        `connectors: [${connectors}]\nn_attempts: ${attempts}\n${ALL_TASKS}${AGENT}  - name: nop\n`,
      );
      const counts = Object.fromEntries(connectors.map((arm) => [arm, 0]));
      const trials = listTrials(plan);
      for (const { label } of trials) {
        counts[label.arm]++;
        expect(Math.max(...Object.values(counts)) - Math.min(...Object.values(counts))).toBeLessThanOrEqual(1);
      }
      expect(new Set(trials.map(({ label, attempt }) => JSON.stringify([label, attempt]))).size).toBe(plan.trials);
    }),
    { seed: 1, numRuns: 20 },
  );
});
