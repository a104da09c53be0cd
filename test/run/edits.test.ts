import { expect, test } from "vitest";
import { cellFiles, taskFiles } from "../support/shop.ts";
import { cheapProject, ORACLE, until } from "./support.ts";

test("an edit during a run reaches none of its trials", async () => {
  const solve = 'cat "$CONNECTOR_EVALS_LIB/shop/answer" > answer.txt';
  const project = cheapProject(`connector: cli\nn_concurrent_trials: 1\n${ORACLE}`, {
    ...taskFiles("buy", { solve: `sleep 2; ${solve}` }),
    ...taskFiles("refund", { solve, "setup.sh": "#!/bin/bash\n" }),
    ...cellFiles("shop", "cli", "", { "setup.sh": "#!/bin/bash\n" }),
    "apps/shop/lib/answer": "42",
  });
  const { child, events } = project.start();
  await until(() => events.some(({ event }) => event === "begin"));
  project.write({
    ...taskFiles("refund", { solve: "true", "setup.sh": "#!/bin/bash\nexit 1\n" }),
    "apps/shop/cli/setup.sh": "#!/bin/bash\nexit 1\n",
    "apps/shop/lib/answer": "7",
  });
  await child;
  expect(project.records().map(({ outcome }) => outcome)).toEqual(["passed", "passed"]);
});
