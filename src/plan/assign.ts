import { relative } from "node:path";
import type { Problem } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import { kindInName } from "../project/cells.ts";
import type { App, Cell, Task } from "../project/model.ts";
import type { Study } from "../project/study.ts";
import { placeIn } from "../project/validate.ts";
import { type Arm, type ConnectorChoice, NONE } from "./arms.ts";

/** One app of a job, and how the job's arm reaches it. */
export interface AppCell {
  app: App;
  /** Absent under `none`. */
  cell: Cell | undefined;
}

export type Assignment = { appCells: AppCell[] } | { skipped: string } | { problems: Problem[] };

const STANDS_FOR: Record<string, string> = { skill: "cli+skill", "cli+skill": "skill" };

/** A task's apps, in the order of their names. Undefined if one does not exist. */
export function appsOf(task: Task, { config, project, placeOf }: Study, problems: Problem[]): App[] | undefined {
  const names = [...new Set(config.apps ?? task.apps ?? [])].sort();
  const unknown = names.filter((name) => !project.apps.has(name));
  for (const name of unknown) {
    const place = config.apps ? placeOf(["apps"]) : placeIn(task.source, ["connector_evals", "apps"]);
    const folder = `${relative(project.root, project.appsDir)}/${name}`;
    problems.push({
      ...place,
      message: `there is no app "${name}": ${folder} does not exist. ${suggest(name, project.apps.keys())}`,
    });
  }
  return unknown.length > 0 ? undefined : names.flatMap((name) => project.apps.get(name) ?? []);
}

/** The cells through which an arm serves a task. */
export function assign(task: Task, apps: App[], arm: Arm, study: Study): Assignment {
  const appCells: AppCell[] = [];
  const problems: Problem[] = [];
  for (const app of apps) {
    const choice = arm.pins.get(app.name) ?? arm.fallback;
    if (choice === undefined) {
      const message = `arm "${arm.name}" has no connector for app "${app.name}". Add it to app_connectors, or set connector.`;
      problems.push({ ...study.placeOf(arm.path), message });
      continue;
    }
    const { connector } = choice;
    const cell =
      connector === NONE ? undefined : (app.cells.get(connector) ?? app.cells.get(STANDS_FOR[connector] ?? ""));
    const names = [connector, STANDS_FOR[connector], cell?.kind ?? kindInName(connector)];
    if (task.connectors && !task.connectors.some((allowed) => names.includes(allowed))) {
      return { skipped: `the task is only for ${task.connectors.join(", ")}` };
    }
    if (cell !== undefined || connector === NONE) appCells.push({ app, cell });
    else if (!app.unreadable.includes(connector)) problems.push(missingCell(app, choice, study));
  }
  return appCells.length === apps.length ? { appCells } : { problems };
}

export function cellsOf(appCells: AppCell[]): Cell[] {
  return appCells.flatMap(({ cell }) => cell ?? []);
}

function missingCell(app: App, { connector, path }: ConnectorChoice, study: Study): Problem {
  const file = `${relative(study.project.root, app.dir)}/${connector}/cell.yaml`;
  const choices = [...app.cells.keys(), ...app.unreadable];
  return {
    ...study.placeOf(path),
    message: `app "${app.name}" has no connector "${connector}": ${file} does not exist. ${suggest(connector, choices)}`,
  };
}
