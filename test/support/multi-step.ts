import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempProject } from "./project.ts";
import { cellFiles } from "./shop.ts";

const note = (word) => `#!/bin/bash\necho ${word} >> /tmp/journal\n`;
const FULL = { facts: 1, style: 1 };

/** Each step notes its turn in a journal, which the task's cleanup prints. */
function steppedTask(name, steps) {
  const tables = steps.map(({ toml = "" }, index) => `[[steps]]\nname = "s${index + 1}"\n${toml}\n`);
  const files = [
    ["task.toml", `version = "1.0"\n\n[connector_evals]\napps = ["shop"]\n\n${tables.join("")}`],
    ["setup.sh", note("task-setup")],
    ["cleanup.sh", "#!/bin/bash\ncat /tmp/journal\n"],
    ...steps.flatMap(({ rewards = FULL, setup }, index) => {
      const step = `s${index + 1}`;
      // What stands in for installers during a verifier must be gone when the next step's agent works.
      const solve = `${note(step)}[[ $(type -P apt-get) != */shims/* ]] || echo stale-shim >> /tmp/journal\nshop\n`;
      const check = `${note(`check-${step}`)}echo '${JSON.stringify(rewards)}' > /logs/verifier/reward.json\n`;
      return [
        [`steps/${step}/instruction.md`, `Do step ${step}.\n`],
        [`steps/${step}/solution/solve.sh`, solve],
        [`steps/${step}/tests/test.sh`, check],
        ...(setup ? [[`steps/${step}/workdir/setup.sh`, setup]] : []),
      ];
    }),
  ];
  return Object.fromEntries(files.map(([path, text]) => [`tasks/${name}/${path}`, text]));
}

/** Runs three multi-step tasks with `--env sandbox`, and checks their scripts' turns, their outcomes and the report. */
export async function checkMultiStep(sandbox, options = {}) {
  const project = tempProject({
    "apps/shop/app.yaml": "commands: [shop]\n",
    ...cellFiles("shop", "cli", "", {
      "setup.sh": `${note("setup")}printf '#!/bin/sh\\n' > /usr/local/bin/shop\nchmod +x /usr/local/bin/shop\n`,
      "teardown.sh": `${note("teardown")}cat /tmp/journal\n`,
    }),
    ...steppedTask("partial", [{}, { rewards: { facts: 1, style: 0 } }]),
    ...steppedTask("stopped", [{ rewards: { facts: 0, style: 1 }, toml: "min_reward = { facts = 1 }" }, {}]),
    ...steppedTask("broken", [{}, { setup: "echo no fixture >&2; exit 7" }, {}]),
  });
  const run = await project.cli(["run", "-t", "tasks", "--connector", "cli", "-e", sandbox], options);
  expect(run.exitCode, run.stderr).toBe(3);

  const trials = Object.fromEntries(project.records().map((record) => [record.task, record]));
  const journal = (task, script) =>
    readFileSync(join(trials[task].dir, `scripts/${script}.log`), "utf8")
      .trim()
      .split("\n");
  const turns = {
    partial: ["task-setup", "setup", "s1", "check-s1", "s2", "teardown", "check-s2"],
    stopped: ["task-setup", "setup", "s1", "check-s1", "teardown"],
    broken: ["task-setup", "setup", "s1", "check-s1", "teardown"],
  };
  for (const [task, all] of Object.entries(turns)) {
    if (!["local", "docker"].includes(sandbox)) expect(journal(task, "task-cleanup")).toEqual(all);
    else {
      // Each verifier has a fresh copy of the agent's files, and the cleanup has the last verifier's.
      const last = all.findLastIndex((turn) => turn.startsWith("check"));
      const unchecked = (some) => some.filter((turn) => !turn.startsWith("check"));
      expect(journal(task, "shop-cli-teardown")).toEqual(unchecked(all));
      expect(journal(task, "task-cleanup")).toEqual([...unchecked(all.slice(0, last)), all[last]]);
    }
  }

  expect(trials.partial).toMatchObject({ outcome: "failed", reward: 0.75, rewards: { facts: 1, style: 0.5 } });
  expect(trials.partial.apps[0].tools).toMatchObject([{ calls: 2 }]);
  expect(trials.stopped).toMatchObject({ outcome: "failed", reward: 0.25 });
  expect(trials.broken).toMatchObject({ outcome: "error", error: { message: expect.stringContaining("no fixture") } });

  const report = await project.cli(["report", "jobs", "--format", "json"]);
  expect(JSON.parse(report.stdout).arms).toMatchObject([
    { failed: 2, errors: 1, partial_rewards: 2, mean_rewards: { facts: { value: 0.5 }, style: { value: 0.75 } } },
  ]);
}
