import { once } from "node:events";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { tempProject } from "../support/project.ts";

const KEY = "sk-judge-4fQ9zL2mX7vB1nR8tK5w";
const JUDGE = `[judge]
judge = "openai/gpt-5"
files = ["/app/answer.txt"]
[[criterion]]
description = "Is the answer a colour?"
`;

/** A model that likes the answer "teal", and is down under /down. */
async function startJudge() {
  const server = express()
    .post("/up/chat/completions", express.json(), (request, response) => {
      if (request.headers.authorization !== `Bearer ${KEY}`) return response.status(401).end();
      const score = JSON.stringify(request.body.messages).includes("teal") ? "yes" : "no";
      const message = { role: "assistant", content: JSON.stringify({ score, reasoning: "I looked." }) };
      response.json({ id: "1", model: "gpt-5", choices: [{ index: 0, finish_reason: "stop", message }] });
    })
    .use("/down", (_request, response) => response.status(503).end())
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

function judgedTask(name, answer, url) {
  const files = {
    "task.toml": `version = "1.0"
[verifier.env]
OPENAI_API_KEY = "\${JUDGE_KEY}"
OPENAI_BASE_URL = "${url}"
[connector_evals]
apps = ["palette"]`,
    "instruction.md": "Name a colour.",
    // It answers only if the key is not in its environment.
    "solution/solve.sh": `#!/bin/bash\nenv | grep -qE 'sk-judge|OPENAI_API_KEY|JUDGE_KEY' || echo ${answer} >/app/answer.txt\n`,
    "tests/test.sh": "#!/bin/bash\nrewardkit /tests\n",
    "tests/judge.toml": JUDGE,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`tasks/${name}/${path}`, text]));
}

test("a model judge scores with a key that the agent lacks, and one that is down is an error", async () => {
  const url = await startJudge();
  const project = tempProject({
    "apps/palette/cli/cell.yaml": "{}",
    "apps/palette/cli/instruction.md": "Think.",
    ...judgedTask("right", "teal", `${url}/up`),
    ...judgedTask("wrong", "seven", `${url}/up`),
    ...judgedTask("down", "teal", `${url}/down`),
  });
  const args = ["run", "-t", "tasks", "--connector", "none", "-e", "local", "-r", "0", "-n", "2"];
  const { stderr } = await project.cli(args, { env: { JUDGE_KEY: KEY } });

  expect(Object.fromEntries(project.records().map((record) => [record.task, record])), stderr).toMatchObject({
    right: { outcome: "passed" },
    wrong: { outcome: "failed", reward: 0 },
    down: { outcome: "error", error: { cause: "verifier" } },
  });
  expect(project.glob("jobs/**").filter((path) => project.read(path).includes(KEY))).toEqual([]);
});
