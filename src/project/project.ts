import { resolve } from "node:path";
import type { Problem } from "../base/errors.ts";
import { readApps } from "./apps.ts";
import { readBaseImage } from "./base-image.ts";
import { readEnv } from "./env.ts";
import type { Project } from "./model.ts";
import { attempt } from "./validate.ts";

export function readProject(
  root: string,
  problems: Problem[],
  options: { appsDir?: string; envFile?: string } = {},
): Project {
  const appsDir = resolve(root, options.appsDir ?? "apps");
  return {
    root,
    appsDir,
    apps: readApps(appsDir, root, problems),
    base: readBaseImage(root),
    env: attempt(problems, () => readEnv(root, options.envFile)) ?? {},
  };
}
