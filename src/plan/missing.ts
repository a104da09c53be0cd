import type { App, Task } from "../project/model.ts";
import type { Link } from "./assign.ts";
import { planVariables } from "./secrets.ts";
import { usesOfLink, usesOfTask } from "./uses.ts";

/** The variables that these cells, and a task with them, need and do not have. */
export function missingOf(links: Link[], task: Task | undefined, env: Record<string, string>): string[] {
  const uses = [...links.flatMap(usesOfLink), ...(task ? usesOfTask(task, links) : [])];
  const apps = links.map(({ app }) => app);
  return planVariables(uses, apps, env).missing.map(({ name }) => name);
}

export function missingOfApp(app: App, env: Record<string, string>): string[] {
  return missingOf(linksOf(app), undefined, env);
}

export function linksOf(app: App): Link[] {
  return [...app.cells.values()].map((cell) => ({ app, cell }));
}
