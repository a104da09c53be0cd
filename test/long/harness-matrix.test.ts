import { test } from "vitest";
import { harnessScenario, MODELS } from "../support/harness.ts";
import { expectReports } from "../support/harness-reports.ts";

test.each(Object.keys(MODELS))(
  "%s solves a task through every connector, and the meter agrees with the app",
  async (harness) => {
    await expectReports(await harnessScenario({ harness, arms: ["mcp", "cli", "skill", "mcpc"] }));
  },
);
