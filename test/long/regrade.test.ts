import { expect, test } from "vitest";
import { agentAt, MODEL_KEY, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";

const JUDGE_KEY = "sk-made-up-judge-8Rw2nK5vQx1d";

const checks = (judge, expected) => ({
  "tasks/poem/tests/judge.toml": `[judge]\njudge = "openai/${judge}"\nfiles = ["/app/answer.txt"]\n[[criterion]]\ndescription = "Is it a poem?"\n`,
  "tasks/short.yaml": `apps: []\ntasks:\n  colour:\n    ask: What colour are roses?\n    expect: ${expected}\n`,
});

test("a corrected judge model, and a corrected expectation, run only the verifier", async () => {
  const model = await scriptedModel(function* () {
    yield { shell: "echo roses are red > /app/answer.txt" };
    return "Answer: red";
  });
  const judge = await scriptedModel(function* ({ model, text }) {
    if (model !== "gpt-5") yield { status: 404, error: { message: "No such model" } };
    return JSON.stringify({ score: text.includes("roses are red") ? "yes" : "no", reasoning: "I read it." });
  });
  const config = { connector: "none", tasks: ["tasks"], agents: [agentAt(model.url, "claude-code")] };
  const project = tempProject({
    ...taskFiles("poem", {
      apps: [],
      toml: `[verifier.env]\nOPENAI_API_KEY = "\${JUDGE_KEY}"\nOPENAI_BASE_URL = "${judge.url}/v1"`,
      "tests/test.sh": "#!/bin/bash\nrewardkit /tests\n",
    }),
    ...checks("gpt-5-mini", "blue"),
    "apps/.keep": "",
    "configs/study.yaml": JSON.stringify(config),
    ".env": `ANTHROPIC_API_KEY=${MODEL_KEY}\nJUDGE_KEY=${JUDGE_KEY}\n`,
  });
  const first = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());
  const [before, asked] = [project.records(), model.requests.length];
  expect(before, first.stderr).toMatchObject([{ error: { cause: "verifier" } }, { outcome: "failed" }]);

  project.write({ ...checks("gpt-5", "red"), ".env": `JUDGE_KEY=${JUDGE_KEY}\n` });
  const { exitCode, stderr } = await project.cli(["regrade", "configs/study.yaml"], withoutModelKeys());
  expect([exitCode, model.requests.length], stderr).toEqual([0, asked]);
  const after = project.records();
  expect(after).toMatchObject(before.map(({ dir, usage, context }) => ({ dir, usage, context, outcome: "passed" })));
  expect(after[0].judge.cost_usd).toBeGreaterThan(0);
  expect(judge.requests.at(-1)).toMatchObject({ model: "gpt-5", key: JUDGE_KEY });
  const hasKey = (path) => [MODEL_KEY, JUDGE_KEY].some((key) => project.read(path).includes(key));
  expect(project.glob("jobs/**").filter(hasKey)).toEqual([]);
});
