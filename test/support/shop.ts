import { join } from "node:path";
import { InputError } from "../../src/base/errors.ts";
import { planRun } from "../../src/plan/plan.ts";
import { readStudy } from "../../src/project/study.ts";
import { tempProject } from "./project.ts";

/** The files of a task. By default its solution passes without any app. */
export function taskFiles(name, { apps = ["shop"], toml = "", solve = "echo 42 > answer.txt", ...more } = {}) {
  const files = {
    "task.toml": `version = "1.0"\n\n[connector_evals]\napps = ${JSON.stringify(apps)}\n${toml}\n`,
    "instruction.md": "Write the answer to /app/answer.txt.\n",
    "solution/solve.sh": `#!/bin/bash\n${solve}\n`,
    "tests/test.sh":
      '#!/bin/bash\n[ "$(cat /app/answer.txt)" = 42 ] && r=1 || r=0\necho $r > /logs/verifier/reward.txt\n',
    ...more,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`tasks/${name}/${path}`, text]));
}

export function cellFiles(app, connector, yaml = "", more = {}) {
  const files = { "cell.yaml": yaml, "instruction.md": `Use ${app} through ${connector}.\n`, ...more };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`apps/${app}/${connector}/${path}`, text]));
}

const remote = (app) => `mcp_servers:
  - name: ${app}
    url: https://mcp.${app}.test/mcp
    headers:
      Authorization: Bearer \${${app.toUpperCase()}_TOKEN}
`;

/** Two apps with three connectors each, and three tasks, for tests that only plan. */
export function shopProject(files = {}) {
  const apps = ["shop", "mail"].flatMap((app) => [
    { [`apps/${app}/app.yaml`]: `hosts: [api.${app}.test]\ncommands: [${app}]\ntoken_prefixes: [${app}_]\n` },
    cellFiles(app, "mcp", remote(app)),
    cellFiles(app, "cli", `environment_env:\n  ${app.toUpperCase()}_TOKEN: \${${app.toUpperCase()}_TOKEN}\n`),
    cellFiles(app, "skill", "extends: cli\n", { [`skills/${app}-cli/SKILL.md`]: "# How\n" }),
  ]);
  const tasks = [taskFiles("buy"), taskFiles("refund"), taskFiles("notify", { apps: ["shop", "mail"] })];
  const project = tempProject(Object.assign({}, ...apps, ...tasks, files));
  const plan = (config, flags = {}) => {
    project.write({ "configs/study.yaml": config });
    return planRun(readStudy(join(project.dir, "configs/study.yaml"), flags));
  };
  /** Each problem as a user reads it, with paths from the project's root. */
  const problems = (config, flags) => {
    let found = [];
    try {
      found = plan(config, flags).problems;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      found = error.problems;
    }
    const root = new RegExp(`(\\.\\./)*/?(tmp/)?${project.dir.split("/").at(-1)}/`, "g");
    return found.length === 0 ? [] : new InputError(found).message.replace(root, "").split("\n");
  };
  return { ...project, plan, problems };
}

export const ALL_TASKS = "datasets:\n  - path: tasks\n";
