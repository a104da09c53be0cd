import { expect, test } from "vitest";
import { agentAt, MODEL_KEY, MODELS, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { taskFiles } from "../support/shop.ts";
import { suiteProject } from "../support/suite.ts";

const KEYS = Object.values(MODELS)
  .map(({ key }) => `${key}=${MODEL_KEY}\n`)
  .join("");
/** Whatever a process of the agent's can read of the values, the tests or the solution. The brackets keep it from finding itself. */
const SEARCH =
  "grep -rsl 'hidde[n]-[0-9]' /app /tmp /tests /solution /logs /opt/connector-evals/{lib,trial} /proc/*/environ /proc/*/cmdline";

test("on every harness the final message is the answer, and the agent sees only the values that it is asked about", async () => {
  const seen = [];
  const model = await scriptedModel(function* ({ text }) {
    const key = text.match(/Who wrote (ABC-\d+)\?/)?.[1];
    yield { skill: "tracker" };
    seen.push(yield { shell: `tracker get-workspace >/dev/null; echo "found:$(${SEARCH}):"` });
    return `Answer: none yet.\n\nI looked again.\n\n**Answer:** \`${key}\`.`;
  });
  const task = {
    setup: `echo "{\\"key\\": \\"ABC-$RANDOM\\", \\"other\\": \\"hidden-$RANDOM\\"}"`,
    ask: "Who wrote {{key}}?",
    expect: { matches: "{{key}}|{{other}}|hidden-1" },
    calls: { skill: true, uses: ["tracker get-workspace", "get_workspace"] },
  };
  const agents = Object.keys(MODELS).map((name) => agentAt(model.url, name));
  const config = { connector: "skill", tasks: ["tasks/s.yaml"], agents, n_concurrent_trials: 2 };
  const project = suiteProject({ a: task }, { ".env": KEYS, "configs/c.yaml": JSON.stringify(config) });
  const { stderr } = await project.cli(["run", "configs/c.yaml", "-e", "local"], withoutModelKeys());

  const call_rules = ["uses tracker get-workspace", "loads the skill"].map((rule) => ({ rule, held: true }));
  expect(project.records(), stderr).toMatchObject(agents.map(() => ({ outcome: "passed", call_rules })));
  expect(seen.length).toBeGreaterThanOrEqual(agents.length);
  expect(seen.filter((output) => !output.includes("found::"))).toEqual([]);
  expect(model.requests.filter(({ text }) => /hidden-\d|\{\{key/.test(text))).toEqual([]);
  expect(model.requests.at(-1).text).toContain("End your reply with `Answer:`");
});

test("a rubric is one line, and check finds a judge that cannot be used", async () => {
  // biome-ignore lint/correctness/useYield: a judge calls no tool
  const judge = await scriptedModel(function* ({ text }) {
    const agrees = text.includes("roses are red") && text.includes("It is about roses.");
    return JSON.stringify({ score: agrees ? "yes" : "no", reasoning: "I read it." });
  });
  const suite = `judge: openai/gpt-5
setup: echo '{"flower":"roses"}'
ask: Write a poem.
rubric: It is about {{flower}}.
tasks:
  good: {solve: echo roses are red}
  bad: {solve: echo violets are blue}
  spared: {solve: echo roses are red, check: "false"}
`;
  const env = `OPENAI_API_KEY=${MODEL_KEY}\nOPENAI_BASE_URL=${judge.url}/v1\n`;
  const project = tempProject({ "apps/.keep": "", "tasks/s.yaml": suite, ".env": env });
  const { stderr } = await project.cli(["run", "-t", "tasks", "-e", "local"], withoutModelKeys());
  expect(project.records(), stderr).toMatchObject([
    { task: "s-bad", outcome: "failed", reason: 'Expected "It is about roses.", but the judge said "I read it.".' },
    { task: "s-good", outcome: "passed" },
    { task: "s-spared", outcome: "failed" },
  ]);
  expect(judge.requests.map(({ key }) => key)).toEqual([MODEL_KEY, MODEL_KEY]);

  project.write(
    taskFiles("long", {
      apps: [],
      toml: '[verifier.env]\nOPENAI_API_KEY = "${OPENAI_API_KEY}"\nOPENAI_BASE_URL = "${OPENAI_BASE_URL}"',
      "tests/judge.toml": '[judge]\njudge = "openai/gpt-4o"\n[[criterion]]\ndescription = "A poem?"\n',
    }),
  );
  const checked = await project.cli(["check", "-e", "local"], withoutModelKeys());
  expect(checked.stdout).toContain("The judge openai/gpt-5 answers.");
  expect(checked.stdout).toMatch(
    /tasks\/long\/task.toml:\d+: the judge openai\/gpt-4o gives no verdict.*reasoning_effort/s,
  );
  expect(checked.exitCode).toBe(2);
});
