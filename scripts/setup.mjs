// Makes a fresh clone ready: installs the packages when the lock file is newer than they are, and builds.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const npm = (...args) => execFileSync("npm", args, { stdio: ["ignore", 2, 2] });

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  npm("ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund");
}
npm("run", "--silent", "build");
