import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** A path in this user's cache, which all projects and runs share. */
export function cachePath(...parts: string[]): string {
  const { CONNECTOR_EVALS_CACHE, XDG_CACHE_HOME } = process.env;
  const root = CONNECTOR_EVALS_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "connector-evals");
  return resolve(root, ...parts);
}
