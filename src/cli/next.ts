import { relative } from "node:path";

export function printNext(purpose: string, args: string, cwd = process.cwd()): void {
  console.log(`\n${purpose}:\n  ${ownCommand(cwd)} ${args}`);
}

/** How the user starts this tool in that folder. In a clone, or as a project's dependency, it is not on PATH. */
export function ownCommand(cwd = process.cwd()): string {
  const script = process.argv[1] ?? "";
  if (script.includes("/node_modules/.bin/")) return "npx connector-evals";
  return script.endsWith("cli.js") ? `node ${asWord(relative(cwd, script))}` : "connector-evals";
}

/** A path as one word that can be pasted into a shell. */
export function asWord(path: string): string {
  return path.replace(/[^\p{L}\p{M}\p{N}_./+@-]/gu, "\\$&");
}
