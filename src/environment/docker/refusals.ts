import type { Problem } from "../../errors.ts";
import type { Task } from "../../project/model.ts";
import type { Study } from "../../project/study.ts";

const PLATFORMS = { windows: "Windows", apptainer: "Apptainer" };

/** Harbor runs Windows and Apptainer tasks as they are, so no cell's tools can be put there. */
export function dockerRefusals(tasks: Task[], { config }: Study): Problem[] {
  return tasks.flatMap(({ name, apps: own, needs: { platform }, source }) => {
    const apps = config.apps ?? own ?? [];
    if (platform === "linux" || apps.length === 0) return [];
    const message = `the ${PLATFORMS[platform]} task "${name}" needs the cells of ${apps.join(", ")}, which run only in Linux containers. Run it with no apps, or give it a Linux Docker image.`;
    return [{ file: source.file, message }];
  });
}
