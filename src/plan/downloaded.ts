import type { Problem } from "../base/errors.ts";
import { referencesIn } from "../base/references.ts";
import type { Study } from "../project/study.ts";
import { MODEL_KEY } from "../secrets/model-providers.ts";
import type { Plan } from "./plan.ts";
import { usesOfTask } from "./uses.ts";

/** Someone else wrote a downloaded task, so it gets no secret of the user's just by naming it. A judge's key it does. */
export function secretsAskedByDownloads({ jobs, variables }: Plan, { config, project }: Study): Problem[] {
  const allowed = Array.isArray(config.expose_secrets) ? config.expose_secrets : [];
  const isWithheld = (name: string): boolean =>
    name in project.env &&
    variables.secrets.get(name)?.apps.length === 0 &&
    !MODEL_KEY.test(name) &&
    !allowed.includes(name);
  return jobs
    .flatMap(({ tasks, appCells }) =>
      tasks.filter((task) => task.downloaded).flatMap((task) => usesOfTask(task, appCells)),
    )
    .flatMap((use) =>
      referencesIn(use.text)
        .filter(({ name }) => isWithheld(name))
        .map(({ name }) => ({
          ...use.place(),
          message: `this downloaded task asks for your ${name}. If you trust it, set expose_secrets: [${name}] in the config.`,
        })),
    );
}
