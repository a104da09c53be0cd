import { relative } from "node:path";
import { createFiles, newSuitePath } from "../scaffold/create.ts";
import { renderSuite } from "../scaffold/suite-file.ts";
import type { Proved } from "./prove.ts";
import type { DraftRequest } from "./request.ts";

/** Returns the suite's path, which is a neighbour of `out` if a file has come there in the meantime. */
export function writeSuite({ study, app, cell, out }: DraftRequest, kept: Proved[]): string {
  const { name, import_path, model_name } = study.config.agents[0] ?? {};
  const comment = [
    `Drafted by ${[name ?? import_path, model_name].filter(Boolean).join(" with ")}, through ${cell.connector}, which these tasks may favour.`,
    "Read them before you use them: the proofs show that each answer is the app's, but not that its question has no other.",
  ].join("\n");
  const entries = kept.map(({ key, entry, arms }) => {
    const others = [...app.cells.keys()].filter((connector) => !arms.includes(connector));
    const unproved = others.length > 0 ? ` Not in ${others.join(", ")}.` : "";
    return { key, task: entry, comment: `Proved in ${arms.join(", ")}.${unproved}` };
  });
  const file = newSuitePath(undefined, out);
  const { root } = study.project;
  createFiles(root, [{ path: relative(root, file), content: renderSuite(comment, { apps: [app.name] }, entries) }]);
  return file;
}
