import { lastOfEach } from "../base/collections.ts";
import { openStaging } from "../base/staging.ts";
import { checkAgents } from "../run/check-agents.ts";
import { withServices } from "../run/services.ts";
import { HARBOR_VERSION } from "../toolbox/harbor.ts";
import { judgeConnector } from "./connectors.ts";
import type { ConnectorFinding, Findings } from "./model.ts";
import { getReady } from "./ready.ts";
import { judgeTask } from "./soundness.ts";
import { type CheckSubject, chooseSubjects, type Scope } from "./subjects.ts";
import { problemsOf, type Survey } from "./survey.ts";
import { attemptAll, type Tried } from "./tried.ts";

export interface CheckOptions {
  interrupt: AbortSignal;
  say(line: string): void;
  /** Called before the first trial. */
  begin(): void;
}

/** Tries each connector, and then each task whose connectors work. Its trials are gone when it ends. */
export async function check(survey: Survey, scope: Scope, options: CheckOptions): Promise<Findings> {
  const scratch = openStaging();
  try {
    const subjects = chooseSubjects(survey, scope, scratch.dir);
    const [connectors = [], tasks = []] = [subjects.connectors, subjects.tasks].map((list) =>
      list.map((subject): Tried => ({ subject })),
    );
    const judge = (tried: Tried): ConnectorFinding => judgeConnector(tried, subjects.clients);
    const { run } = survey;
    const problems = [...survey.problems];
    let machine: Findings["machine"] = null;
    const live = async (): Promise<void> => {
      const prepared = await getReady(subjects, [...connectors, ...tasks], problems);
      if (prepared === undefined) return;
      const layers = lastOfEach([...prepared.layers, ...(run?.layers ?? [])], ({ name }) => name);
      await withServices({ ...prepared, layers }, options, async (services) => {
        machine = { sandbox: prepared.sandboxType, harbor: HARBOR_VERSION, toolbox: layers.map(({ name }) => name) };
        if (run) problems.push(...(await problemsOf(() => checkAgents(services.bridge, run.study, run.agents))));
        options.begin();
        const runner = { services, trials: prepared.trials, dir: scratch.dir, say: options.say };
        await attemptAll(runner, connectors, ["oracle"], subjects.clients);
        const broken = connectors.filter(({ oracle }) => oracle?.trial.error).map(judge);
        for (const tried of tasks) tried.obstacle ??= heldUpBy(broken, tried.subject);
        const chosen = subjects.clients.filter((client) => client.chosen);
        await attemptAll(runner, tasks, ["oracle", "nop"], chosen);
      });
    };
    problems.push(...(await problemsOf(live)));
    const results = connectors.map(judge);
    const toolsOf = ({ job }: CheckSubject): string[] =>
      results.flatMap(({ app, tools }) => (app in job.connectors ? (tools ?? []) : []));
    const apps = [...survey.study.project.apps.values()];
    return {
      machine,
      read: {
        apps: apps.length,
        cells: apps.flatMap((app) => [...app.cells]).length,
        tasks: survey.study.tasks.length,
        configs: survey.configs,
      },
      problems: lastOfEach(problems, JSON.stringify),
      notes: survey.notes,
      connectors: results,
      tasks: tasks.map((tried) => judgeTask(tried, toolsOf(tried.subject), subjects.clients)),
    };
  } finally {
    scratch.remove();
  }
}

function heldUpBy(broken: ConnectorFinding[], { job }: CheckSubject): string | undefined {
  const cell = broken.find(({ app, connector }) => job.connectors[app] === connector);
  return cell && `${cell.app}/${cell.connector} does not answer.`;
}
