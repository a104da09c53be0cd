import express from "express";
import { expect, test } from "vitest";
import { authorize, mcpHandler } from "../stand-ins/kit.ts";
import { tempProject } from "../support/project.ts";
import { serve } from "../support/server.ts";

const TOKEN = "acme-7f3a9c1e5b2d4f6a8c0e";

async function plainProject() {
  const app = express()
    .use(express.json(), authorize([`Bearer ${TOKEN}`], {}))
    .all("/mcp", mcpHandler("acme", { get_id: [{}, () => "x7Kq2"] }));
  const { port } = await serve(app);
  return tempProject({
    ".env": `ACME_TOKEN=${TOKEN}\n`,
    "images/base/acme-mcp-proxy.sh": `#!/bin/bash
# See https://docs.acme.test for the token.
exec mcp-remote http://localhost:${port}/mcp --allow-http \\
  --header "Authorization: Bearer $ACME_TOKEN" 2> >(sed 's/Bearer .*/Bearer .../' >&2)
`,
    "apps/acme/mcp/cell.yaml": `mcp_servers:
  - name: acme
    transport: stdio
    command: /usr/local/bin/acme-mcp-proxy
environment_env:
  ACME_TOKEN: \${ACME_TOKEN}
`,
    "apps/acme/mcp/instruction.md": "Use the acme server.\n",
    "tasks/id/task.toml": 'version = "1.0"\n[connector_evals]\napps = ["acme"]\n',
    "tasks/id/instruction.md": "Write the id to /app/id.txt.\n",
    "tasks/id/solution/solve.sh": '#!/bin/bash\necho "$ACME_TOKEN"\nmcp-call acme get_id >/app/id.txt\n',
    "tasks/id/tests/test.sh": "#!/bin/bash\nuvx --from harbor-rewardkit==0.1.4 rewardkit /tests\n",
    "tasks/id/tests/check.py": `from rewardkit import criterion

@criterion
def right(workspace):
    return (workspace / "id.txt").read_text().strip() == "x7Kq2"
`,
    "configs/c.yaml": "connector: mcp\ntasks:\n  - path: tasks/id\nagents:\n  - name: oracle\n",
  });
}

test("a project with none of our keys passes through its hand-written proxy", async () => {
  const project = await plainProject();
  const { stderr } = await project.cli(["run", "configs/c.yaml", "-e", "local"]);
  expect(project.records(), stderr).toMatchObject([
    { outcome: "passed", escapes: [], apps: [{ tools: [{ name: "get_id", calls: 1 }] }] },
  ]);
  expect(project.glob("jobs/**").filter((path) => project.read(path).includes(TOKEN))).toEqual([]);
});

test("a check that raises on a missing answer is a failure, not an error", async () => {
  const project = await plainProject();
  const { exitCode } = await project.cli(["run", "configs/c.yaml", "-e", "local", "-a", "nop"]);
  expect(project.records()).toMatchObject([{ outcome: "failed", error: null }]);
  expect(exitCode).toBe(0);
});
