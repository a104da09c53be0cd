// A judge's first call comes after an agent is paid, so `check` makes one of its own.
import { join } from "node:path";
import { parse, stringify as toToml } from "smol-toml";
import { lastOfEach } from "../base/collections.ts";
import type { Problem } from "../base/errors.ts";
import { writeFiles } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import type { Project, Task } from "../project/model.ts";
import { readTask } from "../project/task.ts";
import { attempt, problemAt } from "../project/validate.ts";
import type { TriedSubject } from "./tried.ts";

/** A made-up task that asks one question of a real task's judge, with that task's variables. */
export interface JudgeProbe {
  task: Task;
  model: string;
}

type Judge = { judge?: string; reasoning_effort?: string };

/** One for each distinct judge of these tasks. */
export function judgeProbes(tasks: Task[], { base }: Project, scratch: string): JudgeProbe[] {
  const used = tasks.flatMap((task) => {
    const env = task.harborEnv.find(({ path }) => path.join(".") === "verifier.env")?.variables ?? {};
    return task.downloaded ? [] : judgesOf(task).map((judge) => ({ task, judge, env }));
  });
  return lastOfEach(used, ({ judge, env }) => JSON.stringify([judge, env])).map(({ task, judge, env }, index) => {
    const dir = join(scratch, "probes", `judge ${index + 1}`);
    const criterion = [{ description: "The text is a greeting." }];
    writeFiles(dir, [
      { path: "task.toml", content: toToml({ version: "1.0", verifier: { timeout_sec: 120, env } }) },
      { path: "instruction.md", content: "Say hello.\n" },
      { path: "solution/solve.sh", content: "#!/usr/bin/env bash\necho Hello >/app/text.txt\n" },
      { path: "tests/test.sh", content: "#!/usr/bin/env bash\nrewardkit /tests\n" },
      {
        path: "tests/judge.toml",
        content: toToml({ judge: { ...judge, files: ["/app/text.txt"], timeout: 60 }, criterion }),
      },
    ]);
    return { task: { ...readTask(dir, base, []), source: task.source }, model: judge.judge ?? "of Reward Kit" };
  });
}

/** What the probe's trial says of its judge: a problem, or else a note. */
export function judgeFinding({ model, task }: JudgeProbe, tried: TriedSubject | undefined): Problem | string {
  const { oracle, obstacle } = tried ?? {};
  if (oracle === undefined) return `The judge ${model} was not tried. ${obstacle ?? ""}`.trim();
  const { error } = oracle.trial;
  if (error === null) return `The judge ${model} answers.`;
  const fix = /reasoning_effort/.test(error.message)
    ? "Reward Kit always sends reasoning_effort, so choose a model that reasons."
    : "Correct its name, key or address.";
  return problemAt(task.source, ["verifier", "env"], `the judge ${model} gives no verdict. ${fix} ${error.message}`);
}

function judgesOf({ short, dir }: Task): Judge[] {
  if (short) return short.entry.rubric ? [{ judge: short.entry.judge }] : [];
  const files = attempt([], () => readFolder(join(dir, "tests"))) ?? [];
  return files.flatMap(({ path, content }) => {
    const { judge, criterion } = path.endsWith(".toml") ? tableIn(String(content)) : {};
    if (judge === undefined || criterion === undefined) return [];
    const { judge: model, reasoning_effort }: Judge = Object(judge);
    // Such a judge is a whole agent, which a sandbox would have to install.
    return model !== undefined && !/[/\d]/.test(model) ? [] : { judge: model, reasoning_effort };
  });
}

/** A file under tests/ may be data that is meant to be broken. */
function tableIn(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch {
    return {};
  }
}
