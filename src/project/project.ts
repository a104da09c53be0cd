import { join, resolve } from "node:path";
import type { Problem } from "../base/errors.ts";
import type { FileContent } from "../base/files.ts";
import { readFolder } from "../base/folder.ts";
import { packagePath } from "../base/package.ts";
import { readApps } from "./apps.ts";
import { readEnv } from "./env.ts";
import type { BaseImage, Project } from "./model.ts";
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

function readBaseImage(root: string): BaseImage {
  const builtIn = readFolder(packagePath("images/base"));
  const files = new Map([...builtIn, ...readFolder(join(root, "images/base"))].map((file) => [file.path, file]));
  const dockerfile = (list: Iterable<FileContent>): string =>
    String([...list].find(({ path }) => path === "Dockerfile")?.content);
  return { ownDockerfile: dockerfile(files.values()) !== dockerfile(builtIn), files: [...files.values()] };
}

/** Each `images/base/<name>.sh`, under the name of the command that it becomes. */
export function handWrittenCommands(base: BaseImage): FileContent[] {
  return base.files
    .filter(({ path }) => /^[^/]+\.sh$/.test(path))
    .map(({ path, content }) => ({
      path: path.slice(0, -".sh".length),
      content: String(content).startsWith("#!") ? content : `#!/usr/bin/env bash\n${content}`,
      executable: true,
    }));
}
