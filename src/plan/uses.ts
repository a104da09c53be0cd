import type { Place, Problem } from "../base/errors.ts";
import type { KeyPath, Source, Task, Variables } from "../project/model.ts";
import { allServers } from "../project/servers.ts";
import type { Study } from "../project/study.ts";
import { placeIn } from "../project/validate.ts";
import { isCredentialHeader } from "../secrets/names.ts";
import type { AppCell } from "./assign.ts";

const NESTED = /\$\{\w+:-[^}]*\{/;
const NO_BRACES = /^(\w+ )?\$[A-Z_][A-Z0-9_]*$/;
const OTHER_FORM = /\$\{(?![A-Za-z_]\w*(\}|:-[^}]*\}))/;

/** One value in the project that may mention variables. */
export interface Use {
  text: string;
  /** The variable or header that it is the value of. */
  key: string;
  /** Of its table, in an app's, a cell's or a task's file. */
  path?: KeyPath;
  role: "cell" | "url" | "credential header" | "verifier" | "task script" | "app server" | "agent" | "harbor";
  /** The apps that a secret in it is taken to be for. */
  apps: string[];
  place(): Place;
}

export function usesOfAppCell({ app, cell }: AppCell): Use[] {
  const table = (source: Source, path: KeyPath, values: Variables, role: Use["role"]): Use[] =>
    usesIn(source, path, values, role, [app.name]);
  const shared = [
    ...table(app.source, ["verifier_env"], app.settings.verifier_env, "verifier"),
    ...table(app.source, ["server", "env"], app.settings.server?.env ?? {}, "app server"),
  ];
  if (cell === undefined) return shared;
  const { source, env } = cell;
  const inServers = allServers(cell).flatMap(({ url, command, args, headers }, index) => {
    const path = ["mcp_servers", index];
    return [
      ...(url === undefined
        ? table(source, path, { command: [command, ...args].join(" ") }, "cell")
        : table(source, path, { url }, "url")),
      ...table(source, [...path, "headers"], headers, "cell").map(
        (use): Use => (isCredentialHeader(use.key) ? { ...use, role: "credential header" } : use),
      ),
    ];
  });
  return [
    ...inServers,
    ...table(source, ["environment_env"], env.agent, "cell"),
    ...table(source, ["setup_env"], env.setup, "cell"),
    ...table(source, ["teardown_env"], env.teardown, "cell"),
    ...table(source, ["verifier_env"], env.verifier, "verifier"),
    ...shared,
  ];
}

export function usesOfTask(task: Task, appCells: AppCell[]): Use[] {
  const apps = appCells.map(({ app }) => app.name);
  return [
    ...usesIn(task.source, ["connector_evals", "env"], task.scriptEnv, "task script", apps),
    ...task.harborEnv.flatMap(({ path, variables }) => usesIn(task.source, path, variables, "harbor", [])),
  ];
}

export function usesOfJob({ appCells, tasks }: { appCells: AppCell[]; tasks: Task[] }): Use[] {
  return [...appCells.flatMap(usesOfAppCell), ...tasks.flatMap((task) => usesOfTask(task, appCells))];
}

export function usesOfAgents({ config, placeOf }: Study): Use[] {
  return config.agents.flatMap((agent, index) =>
    Object.entries({ ...agent.env, base_url: agent.base_url ?? "", model_name: agent.model_name ?? "" }).map(
      ([key, text]): Use => ({
        text,
        key,
        role: "agent",
        apps: [],
        place: () => placeOf(["agents", index, "env", key]),
      }),
    ),
  );
}

/** Values that a shell would fill in, and that would reach a trial as text, or cut short. */
export function misspeltReferences(uses: Use[]): Problem[] {
  return uses.flatMap(({ text, key, role, place }) => {
    // A server's command may be a shell's, which reads the other forms itself.
    const unread = key !== "command" && (NO_BRACES.test(text) || OTHER_FORM.test(text));
    if (role === "harbor" || !(unread || NESTED.test(text))) return [];
    const fix = "Write ${NAME}, or ${NAME:-default} with no braces in the default. If it is text, move it to .env.";
    return { ...place(), message: `${key} names a variable in a form that is not read. ${fix}` };
  });
}

function usesIn(source: Source, path: KeyPath, values: Variables, role: Use["role"], apps: string[]): Use[] {
  return Object.entries(values).map(([key, text]) => ({
    text,
    key,
    path,
    role,
    apps,
    place: () => placeIn(source, [...path, key]),
  }));
}
