import { join } from "node:path";
import type { Problem } from "../base/errors.ts";
import { faultsOfInstruction, promptHolds } from "../check/prompt.ts";
import { planRun } from "../plan/plan.ts";
import type { Task } from "../project/model.ts";
import { parseSuite } from "../project/suite.ts";
import { attempt } from "../project/validate.ts";
import { renderSuite, type SuiteEntry } from "../scaffold/suite-file.ts";
import { entryOf } from "./entry.ts";
import type { Written } from "./explore.ts";
import type { Access, Drafting, LeftOut } from "./model.ts";
import { parseProposal } from "./proposal.ts";
import { askKey, screen } from "./screen.ts";
import { studyOf } from "./trials.ts";

/** A proposal that is worth its trials. `task` is read from the very text that the suite will have. */
export interface Candidate {
  key: string;
  entry: SuiteEntry["task"];
  task: Task;
}

/** Judges each proposal by its text. At most `count` go on, since each costs a trial with the model. */
export function candidatesAmong(
  drafting: Drafting,
  access: Access,
  written: Written[],
  { count, asks }: { count: number; asks: string[] },
): (Candidate | LeftOut)[] {
  const { app, cell, dir, study } = drafting;
  const asked = new Set(asks.map(askKey));
  let room = count;
  const judge = ({ key, json }: Written): Candidate | string => {
    const proposal = parseProposal(json, cell.kind === "cli" ? "cli" : "mcp");
    if (typeof proposal === "string") return proposal;
    const fault = screen(proposal, cell, access, asked);
    if (fault) return fault;
    const entry = entryOf(proposal);
    // The guards cover only the app's hosts, so no other may be open while the calls are proved.
    const suite = renderSuite("", { apps: [app.name], network: "no-network" }, [{ key, task: entry }]);
    const problems: Problem[] = [];
    const [task] = attempt(problems, () => parseSuite(suite, join(dir, "draft.yaml"), study.project, problems)) ?? [];
    const plan = task && planRun(studyOf(drafting, { name: "prove", tasks: [task], connectors: [cell.connector] }));
    const [job] = plan?.jobs ?? [];
    const [problem] = [...problems, ...(plan?.problems ?? [])];
    if (!task || !job || problem) return `It makes no valid task: ${problem?.message}`;
    if (faultsOfInstruction({ job, task }, access.tools).length > 0) return "Its question names a connector or a tool.";
    const texts = [proposal.answer].flat().filter((item) => typeof item === "string");
    if (promptHolds({ job, task }, texts)) return "Its answer is in the connector's instruction or skill.";
    if (room-- <= 0) return "It is beyond --count.";
    asked.add(askKey(proposal.ask));
    return { key, entry, task };
  };
  return written.map((file) => {
    const result = judge(file);
    return typeof result === "string" ? { key: file.key, reason: result } : result;
  });
}
