import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIB_DIR, SERVERS_FILE, TOOLBOX_DIR } from "../../src/guest/layout.ts";
import { runTrials } from "../cli.ts";
import { type Figure, figure } from "../figure.ts";
import { benchFile, cell, folder, task } from "../projects.ts";
import { serve } from "../server.ts";

/** The tap, a shim and the gateway, measured from inside a real trial. */
export async function* calls(): AsyncIterable<Figure> {
  const usage = { prompt_tokens: 125_000, completion_tokens: 200 };
  const { url, close } = await serve(200, JSON.stringify({ text: "some text ".repeat(100), model: "gpt-5.5", usage }));
  const routes = { "api.bench.test": url, "api.openai.com": url };
  const echo = `${LIB_DIR}/bench/echo.mts`;
  const launcher = `"$(jq -r '.servers[0].launcher' ${SERVERS_FILE})"`;
  const solution = `node ${LIB_DIR}/bench/calls.mts ${launcher} ${echo} ${TOOLBOX_DIR}/app-bench/bin/nothing`;
  const project = folder({
    "apps/bench/app.yaml": JSON.stringify({
      hosts: ["api.bench.test"],
      token_prefixes: ["bench_"],
      commands: ["nothing"],
      install: { files: { nothing: "nothing.sh" } },
    }),
    "apps/bench/nothing.sh": "#!/bin/sh\necho done\n",
    "apps/bench/lib/echo.mts": benchFile("programs/echo.mts"),
    "apps/bench/lib/calls.mts": benchFile("programs/calls.mts"),
    ...cell("bench", "cli", {
      mcp_servers: [{ name: "echo", command: "node", args: [echo] }],
      environment_env: { TOKEN: "${BENCH_TOKEN}" },
    }),
    ...task("calls", "bench", solution),
    ".env": "BENCH_TOKEN=bench_5d1c7e90a3b24f68c0d9\nOPENAI_API_KEY=sk-made-up-7Kq2Lm90Xv41\n",
    "study.yaml": JSON.stringify({ connector: "cli", routes, allow_escapes: true }),
  });
  appendFileSync(join(project, "tasks/calls/task.toml"), '[solution.env]\nOPENAI_API_KEY = "${OPENAI_API_KEY}"\n');
  const [trial] = await runTrials(project, ["study.yaml", "-t", "tasks", "-e", "local"]).finally(close);
  if (trial?.usage.source !== "gateway") throw new Error("The gateway did not read the model calls.");
  const added: Record<string, number[]> = JSON.parse(readFileSync(join(trial.dir, "agent/oracle.txt"), "utf8"));
  for (const [name, values] of Object.entries(added)) yield figure(name, "ms", values);
}
