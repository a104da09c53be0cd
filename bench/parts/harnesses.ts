import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runTrials } from "../cli.ts";
import { type Figure, figure } from "../figure.ts";
import { folder } from "../projects.ts";
import { serve } from "../server.ts";

const MODELS = {
  "claude-code": "anthropic/none",
  codex: "openai/none",
  "gemini-cli": "gemini/none",
  opencode: "openai/none",
};

/** The task has no network, so a set-up that downloads cannot end. The model refuses, which ends the trial after it. */
export async function* harnesses(): AsyncIterable<Figure> {
  const { url, close } = await serve(400, '{"error": {"type": "invalid_request_error", "message": "No model here"}}');
  try {
    for (const [name, model_name] of Object.entries(MODELS)) {
      const project = folder(
        {
          "study.yaml": JSON.stringify({ connector: "mcp", agents: [{ name, model_name, base_url: url }] }),
          ".env": "ANTHROPIC_API_KEY=made-up-key\nOPENAI_API_KEY=made-up-key\n",
        },
        ["apps/demo", "tasks/demo-lookup"],
      );
      appendFileSync(join(project, "tasks/demo-lookup/task.toml"), '[environment]\nnetwork_mode = "no-network"\n');
      const args = ["study.yaml", "-t", "tasks", "-e", "local", "-n", "1", "-k", "3", "-r", "0"];
      const times = (await runTrials(project, args, { expect: "error" })).map(({ dir }) => {
        const { agent_setup, agent_execution } = JSON.parse(readFileSync(join(dir, "result.json"), "utf8"));
        if (!agent_execution) throw new Error(`${name} never began. See ${dir}.`);
        return (Date.parse(agent_setup.finished_at) - Date.parse(agent_setup.started_at)) / 1000;
      });
      yield figure(`Harness set-up in a trial: ${name}`, "s", times);
    }
  } finally {
    close();
  }
}
