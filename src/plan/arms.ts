import { lastOfEach } from "../base/collections.ts";
import type { Problem } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import type { KeyPath } from "../project/model.ts";
import type { Study } from "../project/study.ts";

/** The built-in connector with no tools and no instruction. */
export const NONE = "none";
/** Tasks with no apps run once, under this arm. */
export const NO_APPS_ARM = "no-apps";

/** A connector, and the key of the config that asked for it. */
export interface ConnectorChoice {
  connector: string;
  path: KeyPath;
}

export interface Arm {
  name: string;
  /** Serves the apps that are not pinned. */
  fallback: ConnectorChoice | undefined;
  pins: Map<string, ConnectorChoice>;
  path: KeyPath;
}

export function planArms(study: Study, problems: Problem[]): Arm[] {
  const { config, placeOf, project } = study;
  const ways = (["connector", "connectors", "arms"] as const).filter((key) => config[key] !== undefined);
  if (ways.length > 1) {
    problems.push({
      ...placeOf(ways.slice(1, 2)),
      message: `${ways.join(" and ")} each choose the arms. Keep one of them.`,
    });
  }
  const arms = lastOfEach(listArms(study), ({ name }) => name);
  for (const [app, { path }] of arms.flatMap((arm) => [...arm.pins])) {
    if (!project.apps.has(app))
      problems.push({ ...placeOf(path), message: `there is no app "${app}". ${suggest(app, project.apps.keys())}` });
  }
  const names = arms.map((arm) => arm.name);
  if (config.baseline !== undefined && !names.includes(config.baseline)) {
    problems.push({
      ...placeOf(["baseline"]),
      message: `there is no arm "${config.baseline}". ${suggest(config.baseline, names)}`,
    });
  }
  return arms;
}

function listArms({ config, offset = () => 0 }: Study): Arm[] {
  const shared = pinsOf(config.app_connectors, ["app_connectors"]);
  if (config.arms) {
    const arms = Object.entries(config.arms).sort(([a], [b]) => offset(["arms", a]) - offset(["arms", b]));
    return arms.map(([name, arm]) => ({
      name,
      fallback: choiceOf(arm.connector, ["arms", name, "connector"]),
      pins: new Map([...shared, ...pinsOf(arm.app_connectors, ["arms", name, "app_connectors"])]),
      path: ["arms", name],
    }));
  }
  if (config.connectors) {
    return config.connectors.map((name, index) => ({
      name,
      fallback: choiceOf(name, ["connectors", index]),
      pins: shared,
      path: ["connectors"],
    }));
  }
  const name = [...shared].map(([app, { connector }]) => `${app}=${connector}`).join(",") || config.connector;
  return name === undefined
    ? []
    : [{ name, fallback: choiceOf(config.connector, ["connector"]), pins: shared, path: ["app_connectors"] }];
}

function pinsOf(pins: Record<string, string> | undefined, path: KeyPath): Map<string, ConnectorChoice> {
  return new Map(Object.entries(pins ?? {}).map(([app, connector]) => [app, { connector, path: [...path, app] }]));
}

function choiceOf(connector: string | undefined, path: KeyPath): ConnectorChoice | undefined {
  return connector === undefined ? undefined : { connector, path };
}
