import { expect, test } from "vitest";
import { tempProject } from "../support/project.ts";
import { ALL_TASKS, cellFiles, shopProject, taskFiles } from "../support/shop.ts";

const FILES = {
  ".env": "SHOP_TOKEN=hush-hush-1234\n",
  "configs/all.yaml": `connectors: [mcp, cli]\nn_attempts: 2\n${ALL_TASKS}`,
  "configs/shop.yml": `connector: mcp\ntask_apps: [shop]\n${ALL_TASKS}agents:
  - {name: codex, model_name: openai/x, model_api_key_name: CE_TEST_KEY}`,
  ...cellFiles("shop", "mcp-v2", "extends: mcp"),
};

test("list shows the matrix, the tasks and the configs, and names the tokens that are missing", async () => {
  const { exitCode, stdout } = await shopProject(FILES).cli(["list"]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatchInlineSnapshot(`
    "App   mcp  cli  skill  mcp-v2  Tasks  Not set
    mail  yes  yes  yes                1  MAIL_TOKEN
    shop  yes  yes  yes    yes         3

    Task    Apps        Not set
    buy     shop
    notify  shop, mail  MAIL_TOKEN
    refund  shop

    Config            Arms      Agents  Trials  Not set
    configs/all.yaml  mcp, cli  oracle      12  MAIL_TOKEN
    configs/shop.yml  mcp       codex        2  CE_TEST_KEY

    Put the variables that you need in .env."
  `);
});

test("list shows what it can read, and then every mistake", async () => {
  const project = shopProject({ ...FILES, "configs/bad.yaml": "a: [", ...taskFiles("refund", { toml: "aps = 1" }) });
  const { exitCode, stdout, stderr } = await project.cli(["list", "--json"]);
  expect(exitCode).toBe(2);
  expect(JSON.parse(stdout).configs.map(({ trials }) => trials)).toEqual([12, 2]);
  expect(stderr).toMatch(/^tasks\/refund\/task.toml:5: unknown key "aps".*\nconfigs\/bad.yaml:1: broken YAML.*$/);
});

test("outside a project, list points at init", async () => {
  const { exitCode, stderr } = await tempProject().cli(["list"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("connector-evals init")]);
});
