// Folders in the shape that Harbor writes. test/harbor/models.test.ts holds them against Harbor's own models.
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Objects are written as JSON, and lists as a line of JSON each. */
export function writeTree(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    const lines = [content].flat().map((line) => (typeof line === "string" ? line : JSON.stringify(line)));
    writeFileSync(join(dir, path), lines.join("\n"));
  }
  return dir;
}

/**
 * A job as another tool would leave it. `connectors` is app to kind, for the verifier's variables; without it, a report
 * names the arm after the folder. Every option but `trials` is a default for each trial. Returns the trials' folders.
 */
export function writeJob(dir, { trials, ...defaults }) {
  const { agent, verifier } = trialConfig("", defaults);
  writeTree(dir, {
    "config.json": { job_name: basename(dir), agents: [agent], verifier },
    "result.json": { id: randomUUID(), started_at: at(0), n_total_trials: trials.length, stats: {} },
  });
  return trials.map((trial, index) =>
    writeTrial(join(dir, `${trial.task ?? defaults.task ?? "task"}__${index}`), { ...defaults, ...trial }),
  );
}

/**
 * Options: task, agent, model, connectors, servers, skills; reward (null for none) or rewards; exception (its type);
 * input_tokens, cached_tokens, output_tokens, cost_usd, seconds; trajectory; steps (each with its own reward,
 * exception and usage); files (more, by path).
 */
export function writeTrial(dir, options = {}) {
  const { task = "task", seconds = 10, steps, trajectory, files } = options;
  const config = trialConfig(basename(dir), options);
  return writeTree(dir, {
    "config.json": config,
    "result.json": {
      id: randomUUID(),
      task_name: task,
      trial_name: config.trial_name,
      trial_uri: `file://${dir}`,
      task_id: { path: config.task.path },
      task_checksum: "0",
      config,
      agent_info: { name: config.agent.name, version: "1.0.0" },
      started_at: at(0),
      finished_at: at(seconds + 3),
      ...stepResult(options),
      ...(steps && {
        agent_result: null,
        agent_execution: null,
        verifier: null,
        step_results: steps.map((step, index) => ({ step_name: `step-${index + 1}`, ...stepResult(step) })),
      }),
    },
    ...(trajectory && { "agent/trajectory.json": trajectory }),
    ...files,
  });
}

/** A trajectory with one agent step for each call: `{name, input, output, failed}`, and any more keys of a step. */
export function trajectoryOf(calls, harness = "claude-code") {
  const steps = calls.map(({ name, input = {}, output = "ok", failed = false, ...step }, index) => ({
    step_id: index + 2,
    source: "agent",
    message: "",
    tool_calls: [{ tool_call_id: `call-${index}`, function_name: name, arguments: input }],
    observation: {
      results: [{ source_call_id: `call-${index}`, content: output, extra: { tool_result_is_error: failed } }],
    },
    ...step,
  }));
  return {
    schema_version: "ATIF-v1.7",
    session_id: "session",
    agent: { name: harness, version: "1.0.0" },
    steps: [{ step_id: 1, source: "user", message: "Do the task." }, ...steps],
  };
}

export const bash = (command, more = {}) => ({ name: "Bash", input: { command }, ...more });

function trialConfig(name, { task = "task", agent = "claude-code", model = "test/model", ...options }) {
  const { connectors, servers = [], skills = [] } = options;
  const kinds = [...new Set(Object.values(connectors ?? {}))];
  const env = connectors && {
    CONNECTOR_EVALS_CONNECTORS_JSON: JSON.stringify(connectors),
    CONNECTOR_EVALS_APPS: Object.keys(connectors).join(","),
    ...(kinds.length === 1 && { CONNECTOR_EVALS_CONNECTOR: kinds[0] }),
  };
  const mcp_servers = servers.map((server) => ({ name: server, transport: "stdio", command: server }));
  return {
    task: { path: `tasks/${task}` },
    trial_name: name,
    agent: { name: agent, model_name: model, mcp_servers, skills },
    verifier: { env: env ?? {} },
  };
}

function stepResult({ reward = 1, rewards = reward === null ? null : { reward }, exception, seconds = 10, ...usage }) {
  return {
    agent_result: {
      n_input_tokens: usage.input_tokens ?? null,
      n_cache_tokens: usage.cached_tokens ?? null,
      n_output_tokens: usage.output_tokens ?? null,
      cost_usd: usage.cost_usd ?? null,
    },
    verifier_result: rewards && { rewards },
    exception_info: exception
      ? { exception_type: exception, exception_message: "It broke.", exception_traceback: "", occurred_at: at(2) }
      : null,
    agent_execution: { started_at: at(2), finished_at: at(2 + seconds) },
    verifier: { started_at: at(2 + seconds), finished_at: at(3 + seconds) },
  };
}

function at(seconds) {
  return new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString();
}
