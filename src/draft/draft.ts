import { join, resolve } from "node:path";
import { FatalError, InputError, messageOf } from "../base/errors.ts";
import { hashOf, writeAtomically } from "../base/files.ts";
import { existing, isFolder } from "../base/folder.ts";
import { claim } from "../base/owner.ts";
import { openStaging } from "../base/staging.ts";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { probeTask } from "../check/connectors.ts";
import { planRun } from "../plan/plan.ts";
import { prepareRun } from "../prepare/prepare.ts";
import type { Progress } from "../record/events.ts";
import { createRedactor, type Redactions, redactData } from "../secrets/redactor.ts";
import { costOf } from "../store/store.ts";
import { findAccess } from "./access.ts";
import { type Candidate, candidatesAmong } from "./candidates.ts";
import { explore } from "./explore.ts";
import type { Drafting, LeftOut } from "./model.ts";
import { proveCalls, tryGuessing } from "./prove.ts";
import type { DraftRequest } from "./request.ts";
import { writeSuite } from "./suite.ts";
import { budgetLeft, studyOf, trialsSoFar } from "./trials.ts";

export interface DraftResult {
  /** Holds the draft's runs. */
  dir: string;
  /** The suite, if a task was kept. */
  file?: string;
  kept: { key: string; arms: string[] }[];
  leftOut: LeftOut[];
  /** Why the agent proposed nothing, if it did not. */
  fault?: string;
  cost: number;
}

/** Marks a draft's folder, so that the same command starts another. */
const FINISHED = "finished";

/** Has an agent propose tasks, and writes a suite of those that hold. The same command goes on with an unfinished draft. */
export async function draft(request: DraftRequest, interrupt: AbortSignal, progress: Progress): Promise<DraftResult> {
  const { study, app, cell } = request;
  const dir = folderFor(request);
  const shared = { study, app, cell, dir, interrupt, progress };
  const redactor = createRedactor(await checkAgent(shared));
  const drafting: Drafting = {
    ...shared,
    progress: { ...progress, emit: (event) => progress.emit(redactData(redactor, event)) },
  };
  const lock = claim(dir);
  if ("heldBy" in lock) throw new InputError(`${shown(dir)} is in use by process ${lock.heldBy.pid}. Wait for it.`);
  try {
    return redactData(redactor, await runSteps(drafting, request));
  } catch (error) {
    if (error instanceof InputError) throw new InputError(redactData(redactor, error.problems));
    const saved = trialsSoFar(drafting, "explore").length > 0;
    const advice = saved ? `\nWhat was paid for is kept in ${shown(dir)}, and the same command goes on.` : "";
    throw new FatalError(redactor.text(messageOf(error)) + advice);
  } finally {
    lock.release();
  }
}

async function runSteps(drafting: Drafting, request: DraftRequest): Promise<DraftResult> {
  const { dir, app, cell, interrupt } = drafting;
  const say = (text: string): void => drafting.progress.emit({ event: "message", text });
  const leftOut: LeftOut[] = [];
  const sift = <Kept extends Candidate>(results: (Kept | LeftOut)[]): Kept[] => {
    leftOut.push(...results.filter((result): result is LeftOut => "reason" in result));
    return results.filter((result): result is Kept => !("reason" in result));
  };
  const spent = (): number => costOf(trialsSoFar(drafting));

  say(`Connecting to ${app.name}.`);
  const access = await findAccess(drafting, request.allowWrites);
  if (access === undefined) return { dir, kept: [], leftOut, fault: "It was interrupted.", cost: spent() };
  const rights = access.readOnly.has(cell.connector) ? "The agent can only read." : "The agent can also write.";
  say(`Exploring through ${cell.connector}. ${rights}`);
  const written = await explore(drafting, access, request.count, request.asks);
  if (written.length === 0) return { dir, kept: [], leftOut, fault: whyNothing(drafting), cost: spent() };
  const candidates = sift(candidatesAmong(drafting, access, written, request));
  say(`Running the calls of ${candidates.length} of ${counted(written.length, "proposal")}, twice in each arm.`);
  const proved = sift(await proveCalls(drafting, access, candidates));
  say(`Putting ${counted(proved.length, "question")} to the model with no tools.`);
  const kept = sift(await tryGuessing(drafting, proved));
  const file = kept.length > 0 ? writeSuite(request, kept) : undefined;
  if (!interrupt.aborted && !leftOut.some(({ undecided }) => undecided)) writeAtomically(join(dir, FINISHED), "");
  return { dir, file, kept: kept.map(({ key, arms }) => ({ key, arms })), leftOut, cost: spent() };
}

/** The folder of the latest draft of this sort, if that is unfinished, or else a new one. */
function folderFor({ study: { project, config }, app, cell, allowWrites, fresh }: DraftRequest): string {
  const { name, import_path, model_name } = config.agents[0] ?? {};
  const sort = hashOf(JSON.stringify([cell.connector, name, import_path, model_name, allowWrites])).slice(0, 6);
  const numbered = (number: number): string =>
    resolve(project.root, config.jobs_dir, "drafts", `${app.name}-${sort}-${number}`);
  let latest = 0;
  while (isFolder(numbered(latest + 1))) latest++;
  return numbered(latest === 0 || fresh || existing(join(numbered(latest), FINISHED)) ? latest + 1 : latest);
}

/** A missing key or token shows before any trial. Resolves to what must stay out of the output. */
async function checkAgent(drafting: Drafting): Promise<Redactions> {
  const scratch = openStaging();
  try {
    const tasks = [probeTask(drafting.app, drafting.study.project, scratch.dir)];
    const study = studyOf(drafting, { name: "explore", tasks, connectors: [drafting.cell.connector] });
    return (await prepareRun(study, planRun(study))).redactions;
  } finally {
    scratch.remove();
  }
}

function whyNothing(drafting: Drafting): string {
  const trial = trialsSoFar(drafting, "explore").at(-1);
  if (drafting.interrupt.aborted) return "It was interrupted.";
  if (trial === undefined || trial.limit === "budget" || (budgetLeft(drafting) ?? 1) <= 0)
    return "The budget is spent. Raise --max-cost.";
  return trial.error?.message ?? `The agent wrote no proposal. Its logs are in ${shown(trial.dir)}.`;
}
