import { join } from "node:path";
import { execa } from "execa";
import { packagePath } from "../../src/base/package.ts";
import { type Figure, figure, seconds } from "../figure.ts";
import { folder } from "../projects.ts";

/** A fresh clone of the last commit, with empty caches, in the local sandbox. */
export async function* firstDemo(): AsyncIterable<Figure> {
  const [cwd, caches] = [folder(), folder()];
  await execa("git", ["clone", packagePath(), cwd]);
  const env = { CONNECTOR_EVALS_CACHE: "", XDG_CACHE_HOME: caches, npm_config_cache: join(caches, "npm") };
  for (const name of ["The first npm run demo", "The second npm run demo"]) {
    yield figure(name, "s", [await seconds(() => execa("npm", ["run", "demo", "--", "-e", "local"], { cwd, env }))]);
  }
}
