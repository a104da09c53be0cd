import { join } from "node:path";
import { throwIfAny } from "../base/errors.ts";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { materialize } from "../generate/materialize.ts";
import { pastedTokens } from "../plan/secrets.ts";
import { requireRoot } from "../project/root.ts";
import { readStudy } from "../project/study.ts";
import { looksLikeSuite } from "../project/suite-files.ts";

export function materializeAction(paths: string[], flags: { appsDir?: string }): void {
  const isConfig = (path: string): boolean => /\.ya?ml$/i.test(path) && !looksLikeSuite(path);
  const tasks = paths.length > 0 ? paths.filter((path) => !isConfig(path)) : [join(requireRoot(), "tasks")];
  const studies = [
    ...paths.filter(isConfig).map((config) => readStudy(config, flags)),
    ...(tasks.length > 0 ? [readStudy(undefined, { ...flags, task: tasks })] : []),
  ];
  throwIfAny(studies.flatMap((study) => [...study.problems, ...pastedTokens(study.project)]));
  for (const study of studies) {
    const { written, removed, untouched } = materialize(study);
    for (const path of untouched)
      console.error(`${shown(path)} was edited or hand-written, and is left as it is. Remove it to have it generated.`);
    const changes =
      written.length + removed.length === 0
        ? "nothing to change"
        : `wrote ${counted(written.length, "file")}, removed ${removed.length}`;
    console.log(`${counted(study.tasks.length, "task")}: ${changes}.`);
  }
}
