import { cpSync, existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fg from "fast-glob";
import { packagePath } from "../../src/base/package.ts";

/** A repository at `dir` with the checkout's files as they are now, and nothing installed or built. */
export async function freshClone(dir) {
  const listed = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: packagePath(),
  });
  for (const path of listed.stdout.split("\0").filter((each) => each && existsSync(packagePath(each))))
    cpSync(packagePath(path), join(dir, path));
  const git = (...args) =>
    execa("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: dir });
  await git("init", "-q");
  await git("add", "-A");
  await git("commit", "-q", "--no-gpg-sign", "-m", "All");
  return dir;
}

/** A user's shell, whose global npm folder is `prefix`. It has none of what `npm test` puts into the environment. */
export function shellWith(prefix) {
  const own = /^npm_(package|lifecycle|command|execpath|config_(local_prefix|global_prefix|prefix))/;
  const inherited = Object.entries(process.env).filter(([name]) => !own.test(name));
  const path = process.env.PATH.split(":").filter((dir) => !dir.includes("node_modules"));
  const env = {
    ...Object.fromEntries(inherited),
    npm_config_prefix: prefix,
    PATH: [`${prefix}/bin`, ...path].join(":"),
  };
  return (script, cwd) => execa("bash", ["-ec", script], { cwd, env, extendEnv: false, stdin: "ignore" });
}

/** Any write in the folder changes this. */
export function fingerprint(dir) {
  const paths = fg.sync("**", { cwd: dir, dot: true, onlyFiles: false, followSymbolicLinks: false });
  return Object.fromEntries([".", ...paths].map((path) => [path, lstatSync(join(dir, path)).ctimeMs]));
}

export async function outcomesIn(shell, cwd, run = "jobs", command = "connector-evals") {
  const { trials } = JSON.parse((await shell(`${command} report ${run} --format json`, cwd)).stdout);
  return trials.map(({ task, arm, outcome }) => `${task} ${arm} ${outcome}`).sort();
}

/** What a whole run of the demo gives. */
export function demoOutcomes(glob = "demo-*") {
  const tasks = fg.sync(glob, { cwd: packagePath("tasks"), onlyDirectories: true });
  return tasks.flatMap((task) => ["cli", "mcp", "mcpc", "skill"].map((arm) => `${task} ${arm} passed`)).sort();
}
