import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { type Command, InvalidArgumentError } from "commander";

export interface GateFlags {
  failUnder?: number;
  against?: string;
  failIfWorse?: boolean;
  allowRemoved?: boolean;
}

export function addGateFlags(command: Command): Command {
  return command
    .option("--fail-under <rate>", "exit 1 if an arm's pass rate is under this, such as 0.9 or 90%", parseRate)
    .option("--against <dir>", "exit 1 if a task broke, or an arm passes less often, since that earlier run", once)
    .option("--fail-if-worse", "exit 1 if an arm is worse than the baseline arm, on these tasks")
    .option("--allow-removed", "let the gate pass without tasks or arms that were removed on purpose");
}

function once(dir: string, earlier: string | undefined): string {
  if (earlier !== undefined)
    throw new InvalidArgumentError("Give --against once. To pool several runs, name a folder that holds them.");
  return dir;
}

/** Whether a reader would see twice what is printed on both standard output and standard error. */
export function isOneTerminal(): boolean {
  return isatty(1) && isatty(2) && fstatSync(1).rdev === fstatSync(2).rdev;
}

function parseRate(text: string): number {
  // Shifting the exponent keeps 57% exactly equal to 0.57, which dividing by 100 does not promise.
  const rate = /^(\d+\.?\d*|\.\d+)%?$/.test(text) ? Number(text.replace("%", "e-2")) : Number.NaN;
  if (!(rate <= 1))
    throw new InvalidArgumentError("Give a rate from 0 to 1, such as 0.9, or a percentage, such as 90%.");
  return rate;
}
