import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { z } from "zod";
import { cachePath } from "../../base/cache.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import { type FileContent, hashFiles, hashOf, writeFiles } from "../../base/files.ts";
import type { Say } from "../../toolbox/install.ts";
import { tryLock } from "../../toolbox/once.ts";
import { docker } from "./engine.ts";

const BUILDS_AT_ONCE = 3;

/** An image that may not exist yet. Its name holds a hash of all that goes into it. */
export interface Recipe {
  name: string;
  /** What messages call it. */
  title: string;
  /** The images that must exist first. */
  parents: Recipe[];
  /** Builds or pulls it. `scratch` is an empty folder. */
  make(scratch: string): Promise<unknown>;
}

export type EnsureImage = (recipe: Recipe) => Promise<void>;

export function imageName(kind: string, hash: string): string {
  return `connector-evals:${kind.replace(/[^\w.-]/g, "-").slice(0, 80)}-${hash}`;
}

/** The image of a build context. Its Dockerfile names the parents, so the hash covers them. */
export function fromFiles(kind: string, title: string, files: FileContent[], parents: Recipe[] = []): Recipe {
  const runBits = files.flatMap(({ path, executable }) => (executable ? [path] : []));
  const name = imageName(kind, hashOf(JSON.stringify([hashFiles(files), runBits.sort()])));
  const make = (scratch: string): Promise<string> => {
    writeFiles(scratch, files);
    return docker(["build", "--force-rm", "--tag", name, scratch]);
  };
  return { name, title, parents, make };
}

export function fromRegistry(name: string, platform?: string): Recipe {
  const make = (): Promise<string> => docker(["pull", ...(platform ? [`--platform=${platform}`] : []), "--", name]);
  return { name, title: `the image ${name}`, parents: [], make };
}

/** The result makes an image unless the engine has it. Each is made once, however many runs ask for it. */
export function createImages(dir: string, say: Say): EnsureImage {
  const limit = pLimit(BUILDS_AT_ONCE);
  const known = new Map<string, Promise<void>>();
  const provide = async (recipe: Recipe): Promise<void> => {
    if (await exists(recipe.name)) return;
    await Promise.all(recipe.parents.map(ensure));
    await limit(() => makeUnderLock(recipe, dir, say));
  };
  const ensure: EnsureImage = (recipe) => {
    const provided = known.get(recipe.name) ?? provide(recipe);
    known.set(recipe.name, provided);
    return provided;
  };
  return ensure;
}

const factsSchema = z.object({ Id: z.string(), Config: z.object({ User: z.string().default("") }) });

/** `user` is the one that its commands run as by default, and is empty for root. */
export async function inspectImage(name: string): Promise<{ id: string; user: string }> {
  const facts = factsSchema.parse(JSON.parse(await docker(["image", "inspect", "--format={{json .}}", "--", name])));
  return { id: facts.Id, user: facts.Config.User };
}

function exists(name: string): Promise<boolean> {
  return inspectImage(name).then(Boolean, () => false);
}

async function makeUnderLock({ name, title, make }: Recipe, dir: string, say: Say): Promise<void> {
  const path = cachePath("images", hashOf(name));
  mkdirSync(path, { recursive: true });
  let lock = await tryLock(path);
  if (lock === undefined) say(`Waiting for another run that is making ${title}`);
  for (; lock === undefined; lock = await tryLock(path)) await sleep(200);
  const scratch = mkdtempSync(join(dir, "build-"));
  try {
    if (await exists(name)) return;
    say(`Making ${title} (first use only)`);
    await make(scratch);
  } catch (error) {
    throw new InputError(`Docker could not make ${title}:\n${messageOf(error)}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    await lock.release();
  }
}
