import { expect } from "vitest";
import { demo, tempProject } from "./project.ts";

export const HOSTILE = `it's "$(touch /app/ran)" \`touch /app/ran\`; {{key}} $& \\`;

/** Makes an issue whose title is code in a shell, and prints it. */
const NEW_ISSUE = `source "$CONNECTOR_EVALS_LIB/demo/api.sh"
DEMO_TOKEN=$TOKEN api /issues --json "$(jq -n --rawfile title /app/title.txt '{$title, component: "search"}')"`;

export const ADMIN =
  'curl -sf -H "Authorization: Bearer $DEMO_ADMIN_TOKEN" https://api.demo.test/admin/state | jq .current';

export const SUITE = {
  apps: ["demo"],
  files: "data",
  env: { TOKEN: "${DEMO_TOKEN}" },
  setup: NEW_ISSUE,
  tasks: {
    title: {
      ask: "What is the title of {{key}}?",
      expect: "{{title}}",
      check: 'test {{title}} = "$(cat /app/title.txt)" && test ! -e /app/ran',
      solve: {
        cli: "tracker get-issue --key {{key}} | jq -r .title",
        mcp: [
          { tool: "get_issue", input: { key: "{{key}}" }, pick: 'select(.title == "{{title}}") | .key', as: "found" },
          { tool: "get_issue", input: { key: "{{found}}" }, pick: ".title" },
        ],
      },
      calls: { uses: ["get_issue", "tracker get-issue"], avoids: ["search_*", "no_such_tool"], at_most: 1 },
    },
  },
};

export const suiteProject = (tasks = SUITE.tasks, files = {}) =>
  tempProject(
    { "tasks/s.yaml": JSON.stringify({ ...SUITE, tasks }, null, 2), "tasks/data/title.txt": HOSTILE, ...files },
    demo(),
  );

/** A task with files, a set-up, values, a check and a solution passes through every kind of connector. */
export async function checkSuiteRuns(sandbox: string, connectors: string[]) {
  const project = suiteProject();
  const arms = connectors.flatMap((connector) => ["--connector", connector]);
  const result = await project.cli(["run", "-t", "tasks/s.yaml", ...arms, "-e", sandbox]);
  expect(
    project.records().map(({ task, arm, outcome }) => `${task} ${arm} ${outcome}`),
    result.stderr,
  ).toEqual(connectors.map((arm) => `s-title ${arm} passed`));
  return { project, result };
}
