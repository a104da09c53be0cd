import { stringify } from "yaml";
import { tempProject } from "../support/project.ts";

export const CONNECTORS = ["mcp", "cli", "skill", "mcpc"];

/** A project with the shipped cells and the tasks that match, unchanged, whose runs reach only the stand-ins. */
export function shippedStudy(standIns, tasks) {
  // Suites are copied only where they are named as such.
  const suites = tasks.endsWith(".yaml") ? [] : ["!tasks/*.yaml"];
  const project = tempProject({}, ["apps/{apify,github,linear,notion}", `tasks/${tasks}`, ...suites]);
  const common = { datasets: [{ path: "tasks" }], routes: standIns.routes, environment_type: "local" };
  return {
    ...project,
    tasks: project.glob("tasks/*/task.toml").map((path) => path.split("/")[1]),
    edit(pattern, change) {
      project.write(Object.fromEntries(project.glob(pattern).map((path) => [path, change(project.read(path))])));
    },
    /** `records` are those of every run so far. */
    async run(config, env = {}) {
      project.write({ "configs/study.yaml": stringify({ ...common, n_concurrent_trials: 2, ...config }) });
      const args = ["run", "configs/study.yaml", "--max-retries", "0", "--fresh"];
      const result = await project.cli(args, { env: { ...standIns.env, ...env } });
      return { ...result, records: project.records() };
    },
  };
}
