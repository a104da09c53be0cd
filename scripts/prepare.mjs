// npm runs this before it packs the package, and twice when it installs it from git.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

const { env } = process;
const npm = (...args) => execFileSync("npm", [...args, "--global=false", "--prefix", "."], { stdio: ["ignore", 2, 2] });

// For `npm install --global GIT_URL`, npm means to install the build's packages in a temporary clone, but passes
// --global on. So none are installed, and a link to the clone takes the place of the folder that the package goes to.
// That would destroy the dependencies that npm is unpacking there. So package.json has one small entry under
// bundleDependencies: npm finishes with a package that has any before it unpacks the rest.
if (env.npm_config_global === "true" && basename(process.cwd()).startsWith("git-clone") && !env._PACOTE_NO_PREPARE_) {
  const place = join(env.npm_config_global_prefix, "lib/node_modules", env.npm_package_name);
  if (existsSync(place) && realpathSync(place) === process.cwd()) {
    unlinkSync(place);
    mkdirSync(place);
  }
}

if (!existsSync("node_modules/tsdown")) {
  npm("ci", "--ignore-scripts", "--include=dev", "--no-dry-run", "--no-audit", "--no-fund");
}
// Of those two times, the first is wasted.
if (!env._PACOTE_NO_PREPARE_) await import("./build.mjs");
