import { test } from "vitest";
import { checkSuiteRuns } from "../support/suite.ts";
import { withEngine } from "./support.ts";

withEngine(() => {
  test("a short task passes with its files, its set-up's values and its check", async () => {
    await checkSuiteRuns("docker", ["cli", "mcp"]);
  });
});
