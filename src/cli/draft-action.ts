import { EXIT } from "../base/errors.ts";
import { counted } from "../base/strings.ts";
import { shown } from "../base/text.ts";
import { type DraftResult, draft } from "../draft/draft.ts";
import type { LeftOut } from "../draft/model.ts";
import { type DraftOptions, readRequest } from "../draft/request.ts";
import { lineProgress } from "../progress/lines.ts";
import type { RunEvent } from "../record/events.ts";
import { watchInterrupts } from "./interrupt.ts";
import { asWord, printNext } from "./next.ts";
import { printNote, renderBlocks } from "./output.ts";

export async function draftAction(config: string | undefined, options: DraftOptions): Promise<void> {
  const interrupts = watchInterrupts(printNote);
  const request = readRequest(config, options);
  let lines = lineProgress(printNote);
  const emit = (event: RunEvent): void => {
    if (event.event === "begin") {
      interrupts.allowTeardown();
      lines = lineProgress(printNote);
    }
    lines.emit(event);
  };
  const result = await draft(request, interrupts.signal, { emit, close() {} });
  console.log(renderBlocks(describeDraft(result)));
  if (result.file) printNext("Read the suite, and then check it", `check --task ${asWord(shown(result.file))}`);
  process.exitCode = interrupts.signal.aborted ? EXIT.interrupted : exitCodeOf(result);
  interrupts.exitIfInterrupted();
}

function describeDraft({ dir, file, kept, leftOut, fault, cost }: DraftResult): string[][] {
  const list = (title: string, rows: LeftOut[]): string[] => {
    const width = Math.max(...rows.map(({ key }) => key.length));
    return rows.length === 0 ? [] : [title, ...rows.map(({ key, reason }) => `  ${key.padEnd(width)}  ${reason}`)];
  };
  const dropped = leftOut.filter(({ undecided }) => !undecided);
  const undecided = leftOut.filter((row) => row.undecided);
  const proofs = kept.map(({ key, arms }) => ({ key, reason: `Proved in ${arms.join(", ")}.` }));
  return [
    list("Kept", proofs),
    list("Dropped", dropped),
    list("Undecided", undecided),
    [
      file ? `Wrote ${counted(kept.length, "task")} to ${shown(file)}.` : `No task was kept. ${fault ?? ""}`.trim(),
      `The draft has cost $${cost.toFixed(2)}. Its trials are in ${shown(dir)}.`,
      ...(undecided.length > 0
        ? ["The same command goes on with the undecided ones, and pays for nothing twice."]
        : []),
    ],
  ];
}

function exitCodeOf({ kept, leftOut, fault }: DraftResult): number {
  if (fault !== undefined || leftOut.some(({ undecided }) => undecided)) return EXIT.incomplete;
  return kept.length > 0 ? EXIT.done : EXIT.gateFailed;
}
