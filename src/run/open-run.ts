import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cachePath } from "../base/cache.ts";
import { CLAIM, claim } from "../base/claim.ts";
import { InputError } from "../base/errors.ts";
import { hashOf } from "../base/files.ts";
import type { Owner } from "../base/owner.ts";
import { shown } from "../base/text.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { type Manifest, writeManifest } from "../record/manifest.ts";
import { type EarlierRun, earlierRuns, makeRunFolder, type RunMode, runToContinue } from "../store/choose-run.ts";
import { commandOf, commandsBeside, isAlike } from "../store/command.ts";
import { describeRun, joined } from "./describe-run.ts";

export interface OpenRun {
  dir: string;
  /** For this command. A run that goes on has it written only when its trials start. */
  manifest: Manifest;
  command: string;
  isNew: boolean;
  /** Whether trials that this command does not plan still count. */
  extended: boolean;
  /** The study's other runs, newest first. */
  others: EarlierRun[];
  release(): void;
}

/** Finds the run to go on with, or makes one, and keeps other processes out of it. */
export async function openRun(prepared: Prepared, mode: RunMode, knocks = 0): Promise<OpenRun> {
  const { study } = prepared;
  // Two commands that start together must see each other's run, or both would be paid for.
  const door = claim(
    cachePath("starting", hashOf(join(resolve(study.project.root, study.config.jobs_dir), study.name))),
  );
  // The door is held for a moment only, unless its holder died on another machine that shares this cache.
  if ("heldBy" in door && knocks < 200) return sleep(50).then(() => openRun(prepared, mode, knocks + 1));
  try {
    const runs = earlierRuns(study, mode);
    const command = commandOf(study);
    const now = describeRun(prepared);
    const earlier = runToContinue(runs, now, command, mode);
    const dir = earlier?.dir ?? makeRunFolder(study, now.started_at);
    const held = claim(dir);
    if ("heldBy" in held) throw taken(dir, held.heldBy);
    const before = earlier?.manifest;
    const extended = before !== undefined && (mode === "extend" || isShared(before, command));
    const commands = { ...(before && commandsBeside(command, before, extended)), ...now.commands };
    const started = { ...now, commands, started_at: before?.started_at ?? now.started_at };
    const manifest = extended ? joined(before, started, study.config.baseline) : started;
    if (earlier === undefined) writeManifest(dir, manifest);
    return {
      dir,
      manifest,
      command,
      isNew: earlier === undefined,
      extended,
      others: runs.filter((run) => run !== earlier),
      release: held.release,
    };
  } finally {
    if ("release" in door) door.release();
  }
}

function taken(dir: string, { pid, host }: Owner): InputError {
  const unseen = host === hostname() ? "" : ` If that process is gone, remove ${shown(join(dir, CLAIM))}.`;
  return new InputError(
    `${shown(dir)} is being run by process ${pid} on ${host}. Wait for it, or start another run with --fresh.${unseen}`,
  );
}

function isShared({ commands }: Manifest, command: string): boolean {
  return new Set(Object.keys(commands).map((other) => isAlike(other, command))).size > 1;
}
