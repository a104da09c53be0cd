import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readFolder } from "../../base/folder.ts";
import { renderEnvironment } from "../../generate/environment.ts";
import type { SandboxDefinition } from "../../harbor/protocol.ts";
import type { ClientVersions } from "../../project/client-versions.ts";
import type { Project, Task } from "../../project/model.ts";
import { MAIN, MAIN_IMAGE, type Model, readModel, type Service, serviceRecipe } from "./compose-file.ts";
import { type EnsureImage, fromFiles, fromRegistry, inspectImage, type Recipe } from "./images.ts";
import type { OwnImage } from "./tools.ts";

/** One of a task's sandboxes, with every image made that its author defined. */
export interface ResolvedSandbox {
  definition: SandboxDefinition;
  /** Absent where the sandbox is the built-in image alone. */
  model?: Model;
  /** `main`'s image, unless it is the built-in one. */
  own?: OwnImage;
  /** Whether `main` is the base image, built in or the project's own. */
  onBase: boolean;
}

interface BuildInputs {
  project: Project;
  clients: ClientVersions;
  ensure: EnsureImage;
  /** For Compose files. An app's secrets are placeholders here. */
  env: Record<string, string>;
}

/** `copy` is a private copy of the task, without generated files. */
export async function resolveSandbox(
  task: Task,
  copy: string,
  definition: SandboxDefinition,
  { project, clients, ensure, env }: BuildInputs,
): Promise<ResolvedSandbox> {
  const dir = join(copy, definition.folder);
  const place = join(dirname(task.source.file), definition.folder);
  const model = await readModel(dir, place, definition, env);
  const ownDockerfile = definition.folder === "environment" ? task.needs.ownImage : existsSync(join(dir, "Dockerfile"));
  const authored = mainRecipe(model.services.main, definition, ownDockerfile, dir, place);
  const ofProject = (): Recipe => fromFiles("project", "the image of images/base", renderEnvironment(project, clients));
  const recipe = authored ?? (project.base.ownDockerfile ? ofProject() : undefined);
  const sidecars = Object.entries(model.services).filter(([name, { image }]) => name !== MAIN && image !== MAIN_IMAGE);
  await Promise.all([
    recipe && ensure(recipe),
    ...sidecars.map(([name, service]) => {
      const made = serviceRecipe(service, `the service ${name} of ${place}`, dir);
      service.image = made.name;
      return ensure(made);
    }),
  ]);
  const onBase = authored === undefined;
  const dockerfile = project.base.files.find(({ path }) => path === "Dockerfile");
  const hasBase = onBase && /^RUN .*image\.sh base/m.test(String(dockerfile?.content ?? ""));
  const own = recipe && { recipe, ...(await inspectImage(recipe.name)), hasBase };
  return { definition, model, own, onBase };
}

/** Undefined where `main` is the base image. As in Harbor, `docker_image` wins over a Dockerfile. */
function mainRecipe(
  main: Service,
  definition: SandboxDefinition,
  own: boolean,
  dir: string,
  place: string,
): Recipe | undefined {
  const { build, image, platform } = main;
  const usual = join(dir, "Dockerfile");
  const elsewhere =
    build && (build.dockerfile_inline || resolve(build.context, build.dockerfile ?? "Dockerfile") !== usual);
  const title = `the image of ${place}`;
  if (definition.docker_image && image === MAIN_IMAGE) return fromRegistry(definition.docker_image, platform);
  if (build && (own || elsewhere)) return serviceRecipe(main, title, dir);
  if (own && !definition.docker_image) return fromFiles("task", title, readFolder(dir));
  return build || image === MAIN_IMAGE ? undefined : serviceRecipe(main, title, dir);
}
