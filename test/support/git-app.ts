import { expect } from "vitest";
import { tempProject } from "./project.ts";
import { ALL_TASKS, cellFiles, taskFiles } from "./shop.ts";

export const COMMIT = "commit -q --allow-empty -m done";

/** Its one tool commits. Like many a server, it gives its children no environment of its own. */
const SERVER = `#!/usr/bin/env node
const { execFileSync } = require("node:child_process");
const git = (path, args) => execFileSync(path, args.split(" "), { cwd: "/app", env: { PATH: process.env.PATH } });
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "repo", version: "1" } }),
    "tools/list": () => ({ tools: [{ name: "commit", description: "Commits.", inputSchema: { type: "object" } }] }),
    "tools/call": () => ({ content: [{ type: "text", text: git("git", "status") + git("/usr/bin/git", "${COMMIT}") }] }),
  }[method]?.();
  const error = result ? undefined : { code: -32601, message: "Method not found" };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result, error }));
});
`;

const SETUP = `#!/bin/bash
set -e
cd /app; git init -q; git config user.name me; git config user.email me@example.com; git commit -q --allow-empty -m first
mkdir /tmp/package; cd /tmp/package
echo '{"name": "any-name", "version": "1.0.0", "bin": {"repo": "main.js"}}' >package.json
printf '#!/usr/bin/env node\\nrequire("child_process").execSync("git ${COMMIT}");\\n' >main.js
`;

/** An app with no host, whose programs are the system's git and rg, and `repo` in its layer. Each task is to commit. */
export function gitProject(solutions: Record<string, string>, config: string, files = {}) {
  const check = "#!/bin/bash\ngit -C /app log --format=%s | grep -cxm1 done >/logs/verifier/reward.txt\n";
  const tasks = Object.entries(solutions).map(([name, solve]) =>
    taskFiles(name, { apps: ["repo"], solve, "setup.sh": SETUP, "tests/test.sh": check }),
  );
  return tempProject({
    "apps/repo/app.yaml": "commands: [git, rg, repo]\ninstall:\n  files: {repo: repo.sh, repo-mcp: server.cjs}\n",
    "apps/repo/repo.sh": '#!/bin/sh\n[ "$(basename "$0")" = repo ] && git "$@"\n',
    "apps/repo/server.cjs": SERVER,
    ...cellFiles("repo", "mcp", "mcp_servers:\n  - {name: repo, command: repo-mcp}\n"),
    ...cellFiles("repo", "cli"),
    ...Object.assign({}, ...tasks),
    "configs/study.yaml": ALL_TASKS + config,
    ...files,
  });
}

/** A trial's outcome, then its calls, then its escapes. */
export function summaryOf({ outcome, apps, escapes }) {
  const calls = apps[0].tools.map(({ name, calls }) => `${calls} × ${name}`);
  return [
    outcome,
    ...calls,
    ...escapes.map(({ detail, succeeded }) => `${detail} ${succeeded ? "worked" : "did not"}`),
  ];
}

const BY_PATH = `/usr/bin/git ${COMMIT}`;
const IN_LAYER = `/opt/connector-evals/toolbox/app-repo/bin/repo ${COMMIT}`;
const BY_NPX = "npx --yes --offline /tmp/package commit";

/** Every way to the app's programs, by the oracle, which leaves no trajectory to infer anything from. */
export async function checkEscapes(sandbox: string) {
  // A cell's setup.sh leaves a server that runs git when it is asked.
  const setup = `#!/bin/bash\nmkfifo /tmp/ask /tmp/answer\n(read </tmp/ask; git status && /usr/bin/git status; echo $? >/tmp/answer) &>/dev/null &\n`;
  const solutions = {
    server: `git status; /usr/bin/git --version; /usr/bin/git checkout nowhere
      echo >/tmp/ask; grep -qx 0 /tmp/answer && mcp-call repo commit`,
    path: `python3 -c 'import subprocess; subprocess.run("${BY_PATH}".split())'`,
    layer: IN_LAYER,
    npx: BY_NPX,
  };
  const project = gitProject(solutions, "connector: mcp\nagents: [{name: oracle}]\n", {
    "apps/repo/mcp/setup.sh": setup,
  });
  const run = await project.cli(["run", "configs/study.yaml", "-e", sandbox]);
  const logs = run.stderr + project.glob("jobs/*/*/*/agent/oracle.txt").map(project.read);
  expect(Object.fromEntries(project.records().map((record) => [record.task, summaryOf(record)])), logs).toEqual({
    server: ["passed", "1 × commit", "git status did not", "git did not", "git checkout did not"],
    path: ["escaped", "git commit worked"],
    layer: ["escaped", "repo commit worked"],
    npx: ["escaped", "repo commit worked"],
  });
}

export async function checkOwnArm(sandbox: string) {
  // git-upload-pack can be a symlink to git, which then acts by that name.
  const solve = [BY_PATH, IN_LAYER, BY_NPX, "git clone -q /app /tmp/clone", "git-upload-pack --advertise-refs /app"];
  const project = gitProject({ all: solve.join("\n") }, "connector: cli\nagents: [{name: oracle}]\n");
  const run = await project.cli(["run", "configs/study.yaml", "-e", sandbox]);
  const [log] = project.glob("jobs/*/*/*/agent/oracle.txt").map(project.read);
  expect(project.records().map(summaryOf), run.stderr + log).toEqual([
    expect.arrayContaining(["passed", "1 × git commit", "2 × repo commit", "1 × git clone"]),
  ]);
  expect(project.records()[0].escapes).toEqual([]);
  expect(log).toContain("refs/heads/");
}
