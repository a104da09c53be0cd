import * as format from "../format.ts";
import type { TrialSummary } from "../model.ts";
import { badge, el, search, select } from "./dom.ts";
import { linkTo } from "./route.ts";
import { pagedTable } from "./tables.ts";
import { MEASURES, outcomePill } from "./trial-view.ts";

/** A trial and its index in the summary, which is its address in the page. */
export type Listed = [index: number, trial: TrialSummary];

const KINDS: Record<string, (trial: TrialSummary) => boolean> = {
  "Any outcome": () => true,
  Passed: ({ outcome }) => outcome === "passed",
  Failed: ({ outcome }) => outcome === "failed",
  Escaped: ({ outcome }) => outcome === "escaped",
  Error: ({ outcome }) => outcome === "error",
  "Tried to escape": ({ escapes }) => escapes > 0,
  "A call failed": ({ tools }) => tools.some((tool) => tool.failures > 0),
  "Hit a limit": ({ limit }) => limit !== null,
};

const ORDERS: Record<string, (a: TrialSummary, b: TrialSummary) => number> = {
  "By task": (a, b) => Number(a.task > b.task) - Number(a.task < b.task),
  "Costliest first": (a, b) => (b.cost_usd ?? -1) - (a.cost_usd ?? -1),
  "Slowest first": (a, b) => (b.seconds.agent ?? -1) - (a.seconds.agent ?? -1),
  "Most calls first": (a, b) => (b.connector_calls ?? -1) - (a.connector_calls ?? -1),
};

/** The trials of one agent and model, with filters. `pick` narrows them to one square of the heat map. */
export function trialList(
  trials: Listed[],
  arms: string[],
): { element: HTMLElement; pick(task: string, arm: string): void } {
  const measures = Object.entries(MEASURES).filter(([, read]) =>
    trials.some(([, trial]) => read(trial) !== format.UNKNOWN),
  );
  const head = [
    ...["task", "arm", "outcome"].map((name) => el("th", "left", name)),
    ...measures.map(([name]) => el("th", "right", name)),
  ];
  const table = pagedTable<Listed>("trial", head, ([index, trial]) =>
    el(
      "tr",
      {},
      el("td", "left", el("a", { href: linkTo(index) }, trial.task)),
      el("td", "left", el("span", "name", badge(arms.indexOf(trial.arm)), trial.arm)),
      el("td", "left", outcomePill(trial)),
      ...measures.map(([, read]) => el("td", "right", read(trial))),
    ),
  );
  const tasks = new Set(trials.map(([, trial]) => trial.task));
  const update = (): void => {
    // A task's whole name means that task alone, though it may begin another's.
    const matches = (task: string): boolean =>
      tasks.has(text.value) ? task === text.value : task.toLowerCase().includes(text.value.toLowerCase());
    const shown = trials.filter(
      ([, trial]) => matches(trial.task) && ["", trial.arm].includes(arm.value) && KINDS[kind.value]?.(trial),
    );
    table.show(shown.sort(([, a], [, b]) => ORDERS[order.value]?.(a, b) ?? 0));
  };
  const choices = (names: string[]): [string, string][] => names.map((name) => [name, name]);
  const text = search("Filter by task", update);
  const arm = select("Arm", [["", "Any arm"], ...choices(arms)], update);
  const kind = select("Outcome", choices(Object.keys(KINDS)), update);
  const order = select("Order", choices(Object.keys(ORDERS)), update);
  const element = el(
    "section",
    { className: "card", id: "trials" },
    el("div", "filters", text, arm, kind, order),
    table.element,
  );
  update();
  return {
    element,
    pick(task: string, name: string): void {
      [text.value, arm.value, kind.selectedIndex] = [task, name, 0];
      update();
      element.scrollIntoView({ block: "start" });
    },
  };
}
