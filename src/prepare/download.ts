import { cachePath } from "../base/cache.ts";
import { InputError, messageOf, throwIfAny } from "../base/errors.ts";
import { counted } from "../base/strings.ts";
import { type Bridge, startBridge } from "../harbor/bridge.ts";
import { describeSource, type RemoteSource, recordDownload, withoutLogins } from "../project/remote.ts";
import { readStudy, type Study } from "../project/study.ts";
import { filterTasks } from "../project/tasks.ts";
import { providerProblems } from "../sandboxes/refusals.ts";
import { installHarbor } from "../toolbox/harbor.ts";
import type { Say } from "../toolbox/install.ts";

/** The study with its remote tasks as they are now. A source that cannot be reached is taken as last downloaded. */
export async function withRemoteTasks(study: Study, say: Say): Promise<Study> {
  if (study.remotes.length === 0) return study;
  // Problems in an earlier download may be gone in the next.
  const settled = study.unresolved.length === study.remotes.length ? study.problems : [];
  throwIfAny([...settled, ...providerProblems(study)]);
  const { root, env } = study.project;
  const { python } = await installHarbor({ say });
  const bridge = startBridge(python, { env: { GIT_TERMINAL_PROMPT: "0", ...env }, cwd: root, root });
  try {
    for (const source of study.remotes) {
      const name = describeSource(source);
      const isNew = study.unresolved.includes(source);
      if (isNew) say(`Downloading ${name}`);
      try {
        const ids = await listTasks(bridge, source);
        const dirs = await bridge.call("downloadTasks", { ids, store: cachePath("datasets") });
        recordDownload(source, dirs);
        if (isNew) say(`Downloaded ${counted(dirs.length, "folder")}`);
      } catch (error) {
        if (error instanceof InputError) throw error;
        const reason = withoutLogins(messageOf(error)).replace(/\.$/, "");
        const message = `could not download ${name}: ${reason}.\nCheck its name and version, and that it can be reached.`;
        if (isNew) throw new InputError([{ ...source.place, message }]);
        say(`${name} is used as it was last downloaded, since it cannot be checked: ${reason}.`);
      }
    }
  } finally {
    await bridge.close();
  }
  return readStudy(study.configFile, study.flags);
}

/** Harbor's ids of the tasks to download. */
async function listTasks(bridge: Bridge, source: RemoteSource): Promise<object[]> {
  if ("task" in source) return [source.task];
  const { task_names, exclude_task_names, n_tasks, ...dataset } = source.dataset;
  const tasks = await bridge.call("listTasks", { dataset });
  // Harbor's globs for a package's tasks begin with its organisation.
  const bare = (globs: string[] | undefined): string[] | undefined => globs?.map((glob) => glob.replace(/^.*\//, ""));
  const filter = { task_names: bare(task_names), exclude_task_names: bare(exclude_task_names), n_tasks };
  const names = tasks.map(({ name }) => name);
  const wanted = new Set(filterTasks(names, filter, source.place));
  return tasks.filter(({ name }) => wanted.has(name)).map(({ id }) => id);
}
