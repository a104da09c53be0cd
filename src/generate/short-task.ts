import { stringify as toToml } from "smol-toml";
import { ANSWER_SENTENCE, JSON_ANSWER_SENTENCE } from "../base/answer.ts";
import { isJsonObject } from "../base/exact-json.ts";
import { type FileContent, under } from "../base/files.ts";
import { RUNTIME_DIR } from "../guest/layout.ts";
import {
  ANSWER_VARIABLE,
  GRADING_SPEC,
  type GradingSpec,
  SOLUTION_SPEC,
  type SolutionSpec,
} from "../guest/short-task/spec.ts";
import type { Short, Task } from "../project/model.ts";
import { withValues } from "../project/shell-values.ts";
import type { ShortTask, Solve } from "../project/suite-schema.ts";

const PROGRAM = `bash ${RUNTIME_DIR}/shell/node.sh short-task`;
/** Enough for a judge, whose coming must not change the file. */
const VERIFIER_SECONDS = 300;

/**
 * The Harbor task that an entry of a suite stands for, but for its `files/`. All that only grades it is under tests/,
 * so that an edit of that pays no agent.
 */
export function renderShortTask(task: Task, { entry }: Short): FileContent[] {
  const { setup, cleanup, solve } = entry;
  return [
    { path: "instruction.md", content: instructionOf(entry) },
    { path: "task.toml", content: settingsOf(task, entry) },
    ...(setup ? [script("setup.sh", setup)] : []),
    ...(cleanup ? [script("cleanup.sh", cleanup)] : []),
    ...under("tests", testsOf(entry)),
    ...(solve ? under("solution", solutionOf(solve)) : []),
  ];
}

function instructionOf({ ask, expect, check }: ShortTask): string {
  const sentence = isJsonObject(expect) && "json" in expect ? JSON_ANSWER_SENTENCE : ANSWER_SENTENCE;
  const needsAnswer = expect !== undefined || check?.includes(ANSWER_VARIABLE);
  return `${ask.trim()}\n${needsAnswer ? `\n${sentence}\n` : ""}`;
}

function settingsOf({ harborEnv }: Task, entry: ShortTask): string {
  const { apps, connectors, env, guessable, shared_verifier, timeout_sec, network } = entry;
  return toToml({
    version: "1.0",
    agent: { timeout_sec },
    environment: { network_mode: network },
    verifier: { timeout_sec: VERIFIER_SECONDS, env: harborEnv[0]?.variables },
    connector_evals: { apps, connectors, guessable, shared_verifier, setup_values: true, env },
  });
}

function testsOf({ expect, check, rubric, judge, calls }: ShortTask): FileContent[] {
  const command = typeof expect === "object" && "command" in expect ? expect.command : undefined;
  const spec: GradingSpec = {
    expect: command ? undefined : (expect as GradingSpec["expect"]),
    truth: command && "truth.sh",
    check: check ? { script: "check.sh", text: check } : undefined,
    rubric: rubric && judge ? { sentence: rubric, judge } : undefined,
    calls,
  };
  return [
    launcher("test.sh", "grade"),
    json(GRADING_SPEC, spec),
    ...(command ? [script("truth.sh", command)] : []),
    ...(check ? [script("check.sh", check)] : []),
  ];
}

function solutionOf(solve: Solve): FileContent[] {
  const kinds = Object.entries(typeof solve === "string" ? { any: solve } : solve);
  const spec: SolutionSpec = Object.fromEntries(
    kinds.map(([kind, steps]) => [kind, typeof steps === "string" ? `${kind}.sh` : [steps].flat()]),
  );
  return [
    launcher("solve.sh", "solve"),
    json(SOLUTION_SPEC, spec),
    ...kinds.flatMap(([kind, steps]) => (typeof steps === "string" ? script(`${kind}.sh`, steps) : [])),
  ];
}

function script(path: string, shell: string): FileContent {
  const { script: body, values } = withValues(shell);
  const names = values.map(({ name, integer }) => (integer ? `${name}:integer` : name));
  const loading = names.length > 0 ? `ce_values=$(${PROGRAM} values ${names.join(" ")})\neval "$ce_values"\n` : "";
  return { path, content: `#!/usr/bin/env bash\nset -e\n${loading}${body.trimEnd()}\n`, executable: true };
}

function launcher(path: string, action: string): FileContent {
  return { path, content: `#!/usr/bin/env bash\nexec ${PROGRAM} ${action} "\${0%/*}"\n`, executable: true };
}

function json(path: string, value: object): FileContent {
  return { path, content: `${JSON.stringify(value, null, 2)}\n` };
}
