import type { Problem } from "../base/errors.ts";
import { missingOf } from "../plan/missing.ts";
import { type Prepared, prepareRun } from "../prepare/prepare.ts";
import { ANSWERS } from "./soundness.ts";
import type { CheckSubjects } from "./subjects.ts";
import { problemsOf } from "./survey.ts";
import type { Tried } from "./tried.ts";

/** Prepares a run of the subjects that can run. Each of the others gets its obstacle, and holds up no other. */
export async function getReady(
  subjects: CheckSubjects,
  all: Tried[],
  problems: Problem[],
): Promise<Prepared | undefined> {
  for (const tried of all) {
    const missing = missingOf(tried.subject.job.appCells, tried.subject.task, subjects.study.project.env);
    if (missing.length > 0) tried.obstacle = `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not set.`;
  }
  const free = (): Tried[] => all.filter(({ obstacle }) => obstacle === undefined);
  if (free().length > 0 && (await problemsOf(() => prepare(subjects, free()))).length > 0) {
    for (const tried of free()) {
      const own = await problemsOf(() => prepare(subjects, [tried]));
      problems.push(...own);
      if (own.length > 0) tried.obstacle = "A problem below stands in its way.";
    }
  }
  return free().length > 0 ? prepare(subjects, free()) : undefined;
}

function prepare({ study, plan }: CheckSubjects, chosen: Tried[]): Promise<Prepared> {
  const jobs = plan.jobs.flatMap((job) => {
    const tasks = chosen.flatMap(({ subject }) => (subject.job === job ? [subject.task] : []));
    return tasks.length > 0 ? [{ ...job, tasks, harbor: { ...job.harbor, artifacts: [ANSWERS] } }] : [];
  });
  return prepareRun(
    { ...study, tasks: [...new Set(jobs.flatMap((job) => job.tasks))] },
    { ...plan, jobs, problems: [], variables: { ...plan.variables, missing: [] } },
  );
}
