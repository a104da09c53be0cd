import { join } from "node:path";
import { existing, readFile } from "../base/folder.ts";
import { isGenerated, readLedger } from "./generated.ts";
import type { BaseImage, Resources, TaskNeeds } from "./model.ts";
import { phaseTables, type TaskFile } from "./task-schema.ts";

export function needsOf(dir: string, file: TaskFile, base: BaseImage): TaskNeeds {
  const has = (...path: string[]): boolean => existing(join(dir, ...path)) !== undefined;
  const image = file.environment?.docker_image;
  const verifierImage = [file, ...(file.steps ?? [])].some(({ verifier: settings, name: step }) => {
    const separate = settings?.environment !== undefined || settings?.environment_mode === "separate";
    const folders = ["tests", `steps/${step}/tests`];
    const defined = folders.some((folder) => has(folder, "Dockerfile") || has(folder, "docker-compose.yaml"));
    return separate && (defined || settings?.environment?.docker_image !== undefined);
  });
  return {
    ownImage: image !== undefined || hasOwnDockerfile(join(dir, "environment"), base),
    compose: has("environment/docker-compose.yaml"),
    verifierImage,
    otherUser: phaseTables(file).some(({ table }) => !["root", "0"].includes(String(table.user ?? "root"))),
    gpus: (file.environment?.gpus ?? 0) > 0,
    resources: resourcesOf(file.environment ?? {}),
    platform:
      file.environment?.os?.toLowerCase() === "windows" ? "windows" : image?.endsWith(".sif") ? "apptainer" : "linux",
  };
}

/** Harbor also takes numbers in quotes, and sizes such as "2G" under older keys. It refuses what is neither. */
function resourcesOf({ cpus, memory, memory_mb, storage, storage_mb }: Record<string, unknown>): Resources {
  const megabytes = (size: unknown): number => {
    const [, amount, unit = ""] =
      String(size)
        .trim()
        .toUpperCase()
        .match(/^(.+)([KMG])$/) ?? [];
    return Number(amount) * 1024 ** ("KMG".indexOf(unit) - 1);
  };
  return {
    cpus: Number(cpus) || null,
    memory_mb: Number(memory_mb) || megabytes(memory) || null,
    storage_mb: Number(storage_mb) || megabytes(storage) || null,
  };
}

function hasOwnDockerfile(environmentDir: string, base: BaseImage): boolean {
  const file = existing(join(environmentDir, "Dockerfile"));
  if (file === undefined) return false;
  const sameAsBase = base.files.some(
    ({ path, content }) => path === "Dockerfile" && content === readFile(file, path).content,
  );
  return !sameAsBase && !isGenerated(environmentDir, "Dockerfile", readLedger(environmentDir));
}
