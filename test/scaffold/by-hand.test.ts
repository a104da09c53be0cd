import { expect, test } from "vitest";
import { demo, tempProject } from "../support/project.ts";

const PROXY = `#!/usr/bin/env bash
exec mcp-remote https://mcp.demo.test/mcp --header 'Authorization:Bearer \${DEMO_TOKEN}' \\
  --transport http-only --no-oauth --enable-proxy
`;
const SOLUTION = `#!/usr/bin/env bash
set -euo pipefail
case $CONNECTOR_EVALS_CONNECTOR in
  mcp) mcp-call fifth get_workspace ;;
  cli) tracker get-workspace ;;
esac >answer.txt
`;

test("a fifth app, copied by hand and saved on Windows under a name with spaces and accents, passes", async () => {
  const shipped = tempProject({}, demo());
  const copied = shipped
    .glob("apps/demo/{app.yaml,build/*,cli/*,mcp/*}")
    .map((path) => [path.replace("demo", "fifth"), shipped.read(path)]);
  const files = {
    ...Object.fromEntries(copied),
    "apps/fifth/mcp/cell.yaml":
      "mcp_servers: [{name: fifth, command: fifth-proxy}]\nenvironment_env:\n  DEMO_TOKEN: ${DEMO_TOKEN}\n",
    "images/base/fifth-proxy.sh": PROXY,
    "tasks/où est/task.toml": '[connector_evals]\napps = ["fifth"]\n',
    "tasks/où est/instruction.md": "Find the workspace.\n",
    "tasks/où est/solution/solve.sh": SOLUTION,
    "tasks/où est/tests/test.sh": "#!/bin/bash\ngrep -c ws_ /app/answer.txt >/logs/verifier/reward.txt\n",
    "configs/fifth.yaml": "connectors: [mcp, cli]\ntasks: [tasks/où est/]\njobs_dir: ../jobs\n",
  };
  // No file has a run bit either.
  const saved = Object.entries(files).map(([path, text]) => [
    `Mes études/${path}`,
    path.includes("/build/") ? text : `\ufeff${text.replaceAll("\n", "\r\n")}`,
  ]);
  const project = tempProject(Object.fromEntries(saved));
  const { exitCode, stderr } = await project.cli(["run", "Mes études/configs/fifth.yaml", "-e", "local"]);
  expect(exitCode, stderr).toBe(0);
  expect(project.records()).toMatchObject(
    ["cli", "mcp"].map((arm) => ({ task: "où est", arm, outcome: "passed", apps: [{ tools: [{ calls: 1 }] }] })),
  );
});
