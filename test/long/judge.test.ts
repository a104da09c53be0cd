import { expect, test } from "vitest";
import { agentAt, MODEL_KEY, NO_NETWORK, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";

const JUDGE_KEY = "sk-made-up-judge-8Rw2nK5vQx1d";

const judged = (name, variables, question = "Is it a poem?") =>
  taskFiles(name, {
    apps: [],
    toml: `${NO_NETWORK}[verifier.env]\nOPENAI_API_KEY = "\${JUDGE_KEY}"\n${variables}`,
    "tests/test.sh": "#!/bin/bash\nrewardkit /tests\n",
    "tests/judge.toml": `[judge]\njudge = "openai/gpt-5"\nfiles = ["/app/answer.txt"]\n[[criterion]]\ndescription = "${question}"\n`,
  });

test("a model judge scores with a key that the agent lacks, and one that is down is an error", async () => {
  const model = await scriptedModel(function* () {
    yield { shell: "echo roses are red > /app/answer.txt; env" };
    return "Done.";
  });
  // biome-ignore lint/correctness/useYield: a judge calls no tool
  const judge = await scriptedModel(function* ({ text }) {
    const agrees = text.includes("roses are red") && text.includes("Is it a poem?");
    return JSON.stringify({ score: agrees ? "yes" : "no", reasoning: "I read it." });
  });
  const down = await scriptedModel(function* () {
    yield { status: 503, error: { message: "Gone for now" } };
  });
  const config = {
    connector: "none",
    tasks: ["tasks"],
    routes: { "api.openai.com": judge.url },
    agents: [agentAt(model.url, "claude-code")],
  };
  const project = tempProject({
    ...judged("down", `OPENAI_BASE_URL = "${down.url}/v1"`),
    ...judged("up", ""),
    ...judged("wrong", `OPENAI_BASE_URL = "${judge.url}/v1"`, "Is it a recipe?"),
    "apps/.keep": "",
    "configs/study.yaml": JSON.stringify(config),
    ".env": `ANTHROPIC_API_KEY=${MODEL_KEY}\nJUDGE_KEY=${JUDGE_KEY}\n`,
  });
  const { stderr } = await project.cli(["run", "configs/study.yaml", "-e", "local"], withoutModelKeys());

  expect(project.records(), stderr).toMatchObject([
    { task: "down", outcome: "error", reward: null, error: { cause: "verifier", retryable: true } },
    { task: "up", outcome: "passed", reward: 1 },
    { task: "wrong", outcome: "failed", reward: 0 },
  ]);
  expect(judge.requests.map(({ key }) => key)).toEqual([JUDGE_KEY, JUDGE_KEY]);
  expect(project.records().map(({ judge }) => judge?.calls)).toEqual([undefined, 1, 1]);
  expect(project.records()[1].judge).toMatchObject({ input_tokens: 1000, output_tokens: 20, cost_estimated: true });
  expect(down.requests[0].key).toBe(JUDGE_KEY);
  const sent = model.requests.map(({ text }) => text).join("");
  expect(sent).toContain("CONNECTOR_EVALS_TRIAL_ID=");
  expect(sent).not.toContain(JUDGE_KEY);
  expect(project.glob("jobs/**").filter((path) => project.read(path).includes(JUDGE_KEY))).toEqual([]);
});
