import type { Skipped } from "../../record/manifest.ts";
import type { ArmSummary, TaskSummary } from "../model.ts";
import { armName } from "../sections/arms.ts";
import { GUESSABLE, taskEntry, taskName, widestFirst } from "../sections/tasks.ts";
import { badge, el, search } from "./dom.ts";
import { pagedTable } from "./tables.ts";

/** Tasks against arms, those on which the arms differ most first. A click on a square leads to its trials. */
export function heatMap(
  tasks: TaskSummary[],
  arms: ArmSummary[],
  skipped: Skipped[],
  onpick: (task: string, arm: string) => void,
): HTMLElement {
  const square = (task: TaskSummary, { arm }: ArmSummary): HTMLElement => {
    const { text } = taskEntry(task, arm, skipped);
    const result = task.arms.find((other) => other.arm === arm);
    if (!result) return el("td", "quiet", text);
    const rate = result.pass_rate;
    const className = rate === null ? "square" : `square ${rate < 0.5 ? "cold" : "warm"}`;
    const style = `--strength: ${Math.abs((rate ?? 0.5) - 0.5) * 200}%`;
    const ariaLabel = `${task.task} under ${arm}: ${text}`;
    return el("td", {}, el("button", { className, style, ariaLabel, onclick: () => onpick(task.task, arm) }, text));
  };
  const head = arms.map((arm, position) =>
    el("th", { style: `width: ${74 / arms.length}%` }, el("span", "name", badge(position), armName(arm))),
  );
  const table = pagedTable<TaskSummary>("task", [el("th", "left", "task"), ...head], (task) =>
    el("tr", {}, el("td", "left", taskName(task)), ...arms.map((arm) => square(task, arm))),
  );
  const sorted = widestFirst(tasks);
  const update = (): void => {
    const words = text.value.toLowerCase();
    table.show(
      sorted.filter(({ task, differs }) => task.toLowerCase().includes(words) && (differs || !differing.checked)),
    );
  };
  const text = search("Find a task", update);
  const differing = el("input", { type: "checkbox", onchange: update });
  update();
  return el(
    "section",
    { className: "card heat", id: "tasks" },
    el("div", "filters", text, el("label", {}, differing, "Only where arms differ")),
    table.element,
    tasks.some((task) => task.guessable) && el("p", "quiet", GUESSABLE),
  );
}
