import { join } from "node:path";
import { existing, readFile } from "../base/folder.ts";
import { isGenerated, readLedger } from "./generated.ts";
import type { BaseImage, TaskNeeds } from "./model.ts";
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
    platform:
      file.environment?.os?.toLowerCase() === "windows" ? "windows" : image?.endsWith(".sif") ? "apptainer" : "linux",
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
