import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { CLI, runTrials } from "../cli.ts";
import { type Figure, figure } from "../figure.ts";
import { folder } from "../projects.ts";
import { serve } from "../server.ts";

/** It asks its model once, from the sandbox, and runs the command that it gets. */
const AGENT = `from harbor.agents.base import BaseAgent


class Scripted(BaseAgent):
    @staticmethod
    def name():
        return "scripted"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        ask = """curl -sf --json '{"model": "scripted"}' $MODEL_URL/chat/completions"""
        await environment.exec(f"{ask} | jq -r '.choices[0].message.content' | bash")
`;
const SOLUTION = `key=$(tracker search-issues --query 'Invoice totals are rounded down' | grep -oE 'TRK-[0-9]+' | head -n 1)
tracker get-issue --key "$key" | jq -r .id > /app/answer.txt`;
const TRIALS = Number(process.env.BENCH_REGRADE_TRIALS ?? 100);

/** The demo's look-up, whose check is Reward Kit's and asks the app, after a comment is added to it. */
export async function* regrading(): AsyncIterable<Figure> {
  const usage = { prompt_tokens: 1000, completion_tokens: 20, cost: 0.01 };
  const model = await serve(200, JSON.stringify({ choices: [{ message: { content: SOLUTION } }], usage }));
  try {
    const base_url = `${model.url}/v1`;
    const agent = {
      import_path: "scripted:Scripted",
      model_name: "test/scripted",
      base_url,
      env: { MODEL_URL: base_url },
    };
    const config = {
      connector: "cli",
      tasks: ["tasks"],
      environment_type: "local",
      n_attempts: TRIALS,
      agents: [agent],
    };
    const files = { "study.yaml": JSON.stringify(config), "scripted.py": AGENT };
    const project = folder(files, ["apps/demo", "tasks/demo-lookup"]);
    const trials = await runTrials(project, ["study.yaml"]);
    const asked = model.requests();
    if (asked !== TRIALS) throw new Error(`${TRIALS} trials asked the model ${asked} times.`);

    appendFileSync(join(project, "tasks/demo-lookup/tests/check.py"), "# A comment.\n");
    const { wall, cpu } = await timed(project, ["regrade", "study.yaml"]);
    const records = trials.map(({ dir }) => JSON.parse(readFileSync(join(dir, "connector-evals.json"), "utf8")));
    if (!records.every(({ outcome, regrades }) => outcome === "passed" && regrades === 1))
      throw new Error("Not every trial was regraded to a pass.");
    yield figure(`Regrading ${TRIALS} paid trials: calls to the agent's model`, "", [model.requests() - asked]);
    yield figure(`Regrading ${TRIALS} paid trials: time of one core, for each`, "s", [cpu / TRIALS]);
    yield figure(`Regrading ${TRIALS} paid trials at -n 4, for each`, "s", [wall / TRIALS]);
  } finally {
    model.close();
  }
}

/** Seconds. The shell counts every process below it whose end was waited for. */
async function timed(cwd: string, args: string[]): Promise<{ wall: number; cpu: number }> {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@"';
  const { stderr } = await execa("bash", ["-c", script, "bash", process.execPath, CLI, ...args], {
    cwd,
    env: { LC_ALL: "C" },
  });
  const [wall = Number.NaN, user = Number.NaN, system = Number.NaN] = (stderr.split("\n").at(-1) ?? "")
    .split(" ")
    .map(Number);
  return { wall, cpu: user + system };
}
