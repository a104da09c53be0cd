import type { Problem } from "../base/errors.ts";
import type { Job } from "../plan/plan.ts";
import type { Task } from "../project/model.ts";

const PLATFORMS = { windows: "Windows", apptainer: "Apptainer" };

/** Harbor runs Windows and Apptainer tasks as they are, so nothing of ours can be put there. */
export function platformRefusals(type: string, jobs: Job[]): Problem[] {
  return jobs.flatMap((job) =>
    job.tasks.flatMap((task) => reasons(type, task, job).map((message) => ({ file: task.source.file, message }))),
  );
}

function reasons(type: string, { name, needs: { platform }, setup, cleanup }: Task, { appCells }: Job): string[] {
  if (platform === "linux") return [];
  const task = `the ${PLATFORMS[platform]} task "${name}"`;
  const apps = appCells.map(({ app }) => app.name).join(", ");
  return [
    apps &&
      `${task} needs the cells of ${apps}, which run only in Linux containers. Run it with no apps, or give it a Linux Docker image.`,
    platform === "windows" && (setup ?? cleanup) && `${task} cannot run a setup.sh or a cleanup.sh. Remove them.`,
    // Docker's runs hand such a task to Apptainer.
    platform === "apptainer" &&
      !["singularity", "docker"].includes(type) &&
      `${task} cannot run on ${type}. Use --env singularity.`,
  ].flatMap((reason) => reason || []);
}
