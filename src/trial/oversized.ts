// An oversized file costs only itself: it is left out, and the trial's warnings name it.
import { mkdirSync, rmSync } from "node:fs";
import { posix } from "node:path";
import { MAX_FILE_BYTES } from "../base/read.ts";
import { filesUnder, type Room, type SizedFile, withRoom } from "../base/room.ts";
import { counted } from "../base/strings.ts";
import type { ParamsOf } from "../harbor/protocol.ts";
import type { Sidecars } from "../sandboxes/sandboxes.ts";
import { DOWNLOAD_ROOM } from "../sandboxes/transfer.ts";
import type { TrialContext } from "./context.ts";
import type { TrialSandbox } from "./sandbox.ts";

const MB = 2 ** 20;
/** What one trial keeps in the run's folder. */
const KEPT: Room = { fileBytes: MAX_FILE_BYTES, totalBytes: 1024 * MB };
/** The meter's verdict rests on these, so a disk with no room for them is a full disk. */
const REQUIRED = /^(evidence\/[^/]+\.jsonl|result\.json|(steps\/[^/]+\/)?agent\/trajectory\.json)$/;
const MOST_NAMED = 10;

/** Copies a file or a folder for Harbor. A file that may not leave the sandbox is never read, whatever its size. */
export async function transfer(sandbox: TrialSandbox, { way, source, target }: ParamsOf<"transfer">): Promise<void> {
  const ours = sandbox.started.sandbox;
  if (way === "uploadFile" || way === "uploadDir") return ours?.[way](source, target);
  return withRoomFor(sandbox, source, async (skip, room) => {
    if (way === "downloadFile") {
      if (skip.length > 0) throw new Error(`${source} is too large to be copied.`);
      return ours?.downloadFile(source, target);
    }
    const late = await ours?.downloadDir(source, target, { skip, room });
    noteLeftOut(sandbox.context.warnings, source, late ?? []);
  });
}

/** Copies from a sidecar, whose files cannot be listed first. */
export function downloadFromSidecar(
  { services, warnings }: TrialContext,
  sidecars: Sidecars,
  { service, way, source, target }: ParamsOf<"serviceDownload">,
): Promise<void> {
  return withRoom(services.staging, [], DOWNLOAD_ROOM, async (_, room) => {
    noteLeftOut(warnings, source, await sidecars.download(service, way, source, target, room));
  });
}

/** The files under `source` that are too large to leave the sandbox, for a download that Harbor packs by itself. */
export function findOversized(sandbox: TrialSandbox, source: string): Promise<string[]> {
  return withRoomFor(sandbox, source, async (skip) => skip);
}

/** Removes from a trial's private folder what the run's folder has no room for, and then lets `copy` copy the rest. */
export function keepWhatFits<Result>(
  { warnings }: TrialContext,
  source: string,
  target: string,
  copy: () => Promise<Result>,
): Promise<Result> {
  mkdirSync(target, { recursive: true });
  const files = filesUnder(Buffer.from(source)).filter(
    ({ path, bytes }) => !REQUIRED.test(path) || bytes > KEPT.fileBytes,
  );
  return withRoom(target, files, KEPT, (beyond) => {
    for (const { location } of beyond) rmSync(location);
    noteLeftOut(warnings, "", beyond);
    return copy();
  });
}

/** Gives a warning for each of the largest files, and one for the rest. Paths are from `folder`. */
function noteLeftOut(warnings: string[], folder: string, files: SizedFile[]): void {
  const bySize = files.toSorted((a, b) => b.bytes - a.bytes);
  const noRoom = `past the ${KEPT.totalBytes / MB} MB that a trial keeps, or past half of the disk's free space`;
  const named = bySize.slice(0, MOST_NAMED).map(({ path, bytes }) => {
    const why = bytes > KEPT.fileBytes ? `over the ${KEPT.fileBytes / MB} MB that is kept of one file` : noRoom;
    return {
      start: `${posix.join(folder, path)} was left out: `,
      rest: `at ${Math.ceil(bytes / MB)} MB, it is ${why}.`,
    };
  });
  const others = {
    start: `More of ${folder || "the trial"} was left out: `,
    rest: `${counted(files.length - MOST_NAMED, "smaller file")}.`,
  };
  // Each save of a running trial meets the same files again.
  for (const { start, rest } of files.length > MOST_NAMED ? [...named, others] : named) {
    const earlier = warnings.findIndex((warning) => warning.startsWith(start));
    warnings[earlier < 0 ? warnings.length : earlier] = start + rest;
  }
}

async function withRoomFor<Result>(
  { context, started }: TrialSandbox,
  source: string,
  copy: (skip: string[], room: Room) => Promise<Result>,
): Promise<Result> {
  // A separate verifier is given the artifacts, even those that are too large to be kept afterwards.
  const most = /^\/logs\/(agent|verifier)(\/|$)/.test(source) ? KEPT : DOWNLOAD_ROOM;
  // Where this finds nothing, the download's own bounds still hold.
  const files = await started.sandbox?.listFiles(source).catch(() => undefined);
  return withRoom(context.services.staging, files ?? [], most, (beyond, room) => {
    noteLeftOut(context.warnings, source, beyond);
    const skip = beyond.map(({ path }) => path);
    return copy(skip, room);
  });
}
