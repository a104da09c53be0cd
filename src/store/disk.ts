import { FatalError } from "../base/errors.ts";
import { freeBytes } from "../base/room.ts";
import { shown } from "../base/text.ts";

const LEAST_FREE_MIB = 8;

/** A trial that is started on a disk this full would be paid for, and could not be saved. */
export function needRoom(dir: string): void {
  if (freeBytes(dir) < LEAST_FREE_MIB * 2 ** 20) {
    throw new FatalError(`The disk is full: ${shown(dir)} has under ${LEAST_FREE_MIB} MiB left. Free some space.`);
  }
}

/** The system's refusals become errors that need no stack. Anything else stays as it is. */
export function asFatal(error: unknown): unknown {
  const { code, path, syscall, message } = error as NodeJS.ErrnoException;
  if (syscall === undefined) return error;
  if (code !== "ENOSPC" && code !== "EDQUOT") return new FatalError(message);
  const what = path === undefined ? "the run, or its raw output in the cache," : shown(path);
  return new FatalError(`The disk is full: ${what} cannot be written. Free some space.`);
}
