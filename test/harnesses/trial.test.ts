import { expect, test } from "vitest";
import { harnessScenario } from "../support/harness.ts";
import { expectReports } from "../support/harness-reports.ts";

test("claude-code finds a deferred MCP tool and solves a task with it, and the run records how it was set up", async () => {
  const agent = { env: { ENABLE_TOOL_SEARCH: "true" } };
  const run = await harnessScenario({ harness: "claude-code", arms: ["mcp"], agent });
  const { project, records, requests } = run;

  expect(requests[0].tools).not.toContain("mcp__demo__search_issues");
  expect(records[0].settings).toEqual({ ENABLE_TOOL_SEARCH: "true" });
  const { versions } = JSON.parse(project.read(project.glob("jobs/*/run.json")[0]));
  expect(versions.harnesses).toEqual({ "claude-code": records[0].agent_version });
  expect(Object.keys(versions.toolbox).sort()).toEqual(["app-demo", "base", `claude-code-${records[0].agent_version}`]);
  await expectReports(run);
});
