import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../base/files.ts";
import { CALLS_FILE } from "../guest/layout.ts";
import { type CallEvent, EVIDENCE } from "../record/evidence.ts";
import type { TrialError } from "../record/record.ts";
import type { TrialSandbox } from "./sandbox.ts";

export function jsonLines(events: object[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join("");
}

/** Brings the events of taps and shims into the trial's folder. Resolves to a fault if the agent never had its tools. */
export async function collectCalls(
  sandbox: TrialSandbox,
  probed: CallEvent[],
  streamed: string | undefined,
): Promise<TrialError | undefined> {
  const { context } = sandbox;
  const file = join(context.dir, EVIDENCE.calls);
  const recorded = streamed ?? (await downloadCalls(sandbox, file));
  if (recorded === undefined) return undefined;
  writeAtomically(file, jsonLines(probed) + recorded);
  if (!context.services.agents[context.agentIndex]?.listsTools) return undefined;
  const listings = recorded.split("\n").filter((line) => line.includes('"type":"tools"'));
  const unseen = probed.find(
    (event) =>
      event.type === "tools" && !listings.some((line) => line.includes(`"server":${JSON.stringify(event.server)}`)),
  );
  if (unseen?.type !== "tools") return undefined;
  const message = `The agent never got the tools of the server "${unseen.server}", although it answered the probe.`;
  return { cause: "tools missing", message, retryable: true, app: unseen.app };
}

async function downloadCalls({ context, started }: TrialSandbox, file: string): Promise<string | undefined> {
  writeAtomically(file, "");
  try {
    await started.shell.downloadFile(CALLS_FILE, file);
    return readFileSync(file, "utf8");
  } catch {
    // An empty file would say that there were no calls.
    rmSync(file, { force: true });
    context.warnings.push("The record of connector calls was gone from the sandbox, so only a trajectory shows calls.");
    return undefined;
  }
}
