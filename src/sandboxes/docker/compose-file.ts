import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { mapValues } from "../../base/collections.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import { hashFiles, hashOf } from "../../base/files.ts";
import { readFolder } from "../../base/folder.ts";
import type { SandboxDefinition } from "../../harbor/protocol.ts";
import { type CallOptions, docker } from "./engine.ts";
import { fromRegistry, imageName, type Recipe } from "./images.ts";

export const MAIN = "main";
export const COMPOSE_FILE = "docker-compose.yaml";
/** Stands for `main`'s image, which is not known until the file has been read. */
export const MAIN_IMAGE = "connector-evals-main";
/** Stands for the folder on the host behind /logs, which Harbor's Compose files may share with a sidecar. */
export const HOST_LOGS = "/connector-evals-host/logs";

const resourceSchema = z.looseObject({ external: z.unknown().optional(), driver: z.string().optional() });
const serviceSchema = z.looseObject({
  image: z.string().optional(),
  build: z.looseObject({ context: z.string(), dockerfile: z.string().optional() }).optional(),
  platform: z.string().optional(),
  user: z.string().optional(),
  hostname: z.string().optional(),
  container_name: z.string().optional(),
  network_mode: z.string().optional(),
  networks: z
    .record(
      z.string(),
      z.looseObject({ aliases: z.array(z.string()).optional(), ipv4_address: z.string().optional() }).nullable(),
    )
    .optional(),
  volumes: z.array(z.looseObject({ type: z.string(), source: z.string().optional(), target: z.string() })).optional(),
  cap_add: z.array(z.string()).optional(),
});
const modelSchema = z.looseObject({
  services: z.object({ [MAIN]: serviceSchema }).catchall(serviceSchema),
  networks: z.record(z.string(), resourceSchema).optional(),
  volumes: z.record(z.string(), resourceSchema).optional(),
});

/** A Compose file as Compose has resolved it: every path absolute, every variable filled in, and `$` doubled. */
export type Model = z.output<typeof modelSchema>;
export type Service = z.output<typeof serviceSchema>;

/** The model goes by standard input, since it may hold a secret. */
export function compose(project: string, model: object, args: string[], options: CallOptions = {}): Promise<string> {
  const input = JSON.stringify(model);
  return docker(["compose", "--ansi=never", `--project-name=${project}`, "--file=-", ...args], { ...options, input });
}

/** Harbor's `main`, overlaid with the Compose file in `dir` if there is one. `place` is that folder in messages. */
export async function readModel(
  dir: string,
  place: string,
  definition: SandboxDefinition,
  env: object,
): Promise<Model> {
  const environment = mapValues(definition.env, (value) => value.replaceAll("$", "$$$$"));
  const main = { image: MAIN_IMAGE, command: ["sh", "-c", "sleep infinity"] };
  const file = existsSync(join(dir, COMPOSE_FILE)) ? [`--file=${COMPOSE_FILE}`] : [];
  const variables = { ...env, ...definition.env, ...harborVariables(dir, definition), ...clientVariables() };
  try {
    const args = [...file, `--project-directory=${dir}`, "config", "--format=json"];
    const text = await compose("task", { services: { main } }, args, { cwd: dir, env: variables, extendEnv: false });
    const model = modelSchema.parse(JSON.parse(text));
    model.services.main.environment = Object.assign({}, model.services.main.environment, environment);
    return model;
  } catch (error) {
    const message = `\`docker compose\`, which this task needs, cannot read it:\n${messageOf(error)}`;
    throw new InputError([{ file: join(place, COMPOSE_FILE), message }]);
  }
}

/** Compose builds the image, so that every key of `build` has its meaning. */
export function serviceRecipe({ build, image = "", platform }: Service, title: string, dir: string): Recipe {
  if (build === undefined) return fromRegistry(image, platform);
  const inputs = [JSON.stringify(build).replaceAll(dir, ""), platform, hashFiles(readFolder(build.context))];
  const name = imageName("service", hashOf(JSON.stringify([...inputs, hashFiles(readFolder(dir))])));
  const model = { services: { service: { build, platform, image: name } } };
  return { name, title, parents: [], make: () => compose("build", model, ["build"], { cwd: dir }) };
}

function harborVariables(dir: string, { cpus, memory_mb }: SandboxDefinition): Record<string, string> {
  const logs = Object.entries({ VERIFIER_LOGS: "verifier", AGENT_LOGS: "agent", ARTIFACTS: "artifacts" });
  return {
    CONTEXT_DIR: dir,
    MAIN_IMAGE_NAME: MAIN_IMAGE,
    PREBUILT_IMAGE_NAME: MAIN_IMAGE,
    ...(cpus && { CPUS: String(cpus) }),
    ...(memory_mb && { MEMORY: `${memory_mb}M` }),
    ...Object.fromEntries(logs.map(([name, folder]) => [`HOST_${name}_PATH`, `${HOST_LOGS}/${folder}`])),
    ...Object.fromEntries(logs.map(([name, folder]) => [`ENV_${name}_PATH`, `/logs/${folder}`])),
  };
}

/** A task's variables of these names are meant for its sandbox, and not for the `docker` command. */
function clientVariables(): Record<string, string | undefined> {
  const names = ["PATH", "HOME", "DOCKER_CONFIG", "DOCKER_HOST", "DOCKER_CONTEXT", "LD_PRELOAD", "LD_LIBRARY_PATH"];
  return Object.fromEntries(names.map((name) => [name, process.env[name]]));
}
