import { counted } from "../../base/strings.ts";
import type { Skipped } from "../../record/manifest.ts";
import { UNKNOWN } from "../format.ts";
import type { TaskResult, TaskSummary } from "../model.ts";
import { type Column, type Entry, type Section, section } from "./section.ts";

export const GUESSABLE = "* Guessable: it can be passed without the app.";

const FEW_TASKS = 12;
const MOST_ROWS = 15;

/** Tasks against arms: all of them where they are few, else those on which the arms differ or nothing passed. */
export function taskSection(tasks: TaskSummary[], arms: string[], skipped: Skipped[]): Section[] {
  const telling = tasks.filter((task) => task.differs || task.arms.every((arm) => arm.passed < arm.trials));
  const chosen = tasks.length <= FEW_TASKS ? tasks : widestFirst(telling);
  const shown = chosen.slice(0, MOST_ROWS);
  const others = counted(tasks.length - chosen.length, "other task");
  const footnotes = [
    chosen.length > shown.length &&
      `${chosen.length - shown.length} more, with gaps no wider, are in the HTML and the JSON.`,
    tasks.length > chosen.length && (arms.length > 1 ? `The arms agree on ${others}.` : `${others} always passed.`),
    shown.some((task) => task.guessable) && GUESSABLE,
  ].filter((note) => note !== false);
  const columns = arms.map(
    (arm): Column<TaskSummary> => ({ head: arm, entry: (task) => taskEntry(task, arm, skipped) }),
  );
  const name: Column<TaskSummary> = { head: "task", align: "left", entry: taskName };
  return section("Passed, by task", shown, [name, ...columns], footnotes);
}

export function widestFirst(tasks: TaskSummary[]): TaskSummary[] {
  return tasks.toSorted((a, b) => b.spread - a.spread || Number(b.differs) - Number(a.differs));
}

export function taskName({ task, guessable }: TaskSummary): string {
  return guessable ? `${task} *` : task;
}

export function taskEntry({ task, arms }: TaskSummary, arm: string, skipped: Skipped[]): Entry {
  const result = arms.find((other) => other.arm === arm);
  if (result) return resultEntry(result);
  return { text: skipped.some((skip) => skip.task === task && skip.arm === arm) ? "skipped" : UNKNOWN, tone: "quiet" };
}

export function resultEntry({ passed, scored, errors, escaped }: TaskResult): Entry {
  const parts = [
    scored > 0 && `${passed}/${scored}`,
    escaped > 0 && `${escaped} escaped`,
    errors > 0 && counted(errors, "error"),
  ];
  const tone = passed === scored && errors === 0 ? "good" : passed === 0 && scored > 0 ? "bad" : "warning";
  return { text: parts.filter(Boolean).join(", "), tone };
}
