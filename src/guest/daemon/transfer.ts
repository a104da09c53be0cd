import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, createWriteStream } from "node:fs";
import { chmod, mkdir, stat } from "node:fs/promises";
import type { ServerHttp2Stream } from "node:http2";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { writeAtomically } from "../../base/files.ts";
import { filesUnder, type SizedFile } from "../../base/room.ts";
import { readRequest, type WireFile } from "./protocol.ts";

export async function putFiles(stream: ServerHttp2Stream): Promise<void> {
  for (const { path, base64, executable } of await readRequest<WireFile[]>(stream)) {
    writeAtomically(path, Buffer.from(base64, "base64"), executable);
  }
}

/** The argument is the file's mode, a colon, and its path. */
export async function putFile(stream: ServerHttp2Stream, argument: string): Promise<void> {
  const path = argument.slice(argument.indexOf(":") + 1);
  await mkdir(dirname(path), { recursive: true });
  await finished(stream.pipe(createWriteStream(path)));
  await chmod(path, Number.parseInt(argument, 10));
}

export async function getFile(stream: ServerHttp2Stream, path: string): Promise<void> {
  // A pipe or a device would never end.
  if (!(await stat(path)).isFile()) throw new Error(`${path} is not a file`);
  const file = createReadStream(path);
  await once(file, "open");
  stream.respond();
  file.pipe(stream.resume().once("close", () => file.destroy()));
  await finished(file);
}

export async function putDir(stream: ServerHttp2Stream, path: string): Promise<void> {
  await mkdir(path, { recursive: true });
  const tar = startTar(stream, ["-x", "--no-same-owner", "-f", "-", "-C", path]);
  // tar's own message says more than the broken pipe that follows it.
  stream.pipe(tar.stdin.on("error", () => {}));
  await succeeded(tar, 0);
}

export async function listFiles(_: ServerHttp2Stream, source: string): Promise<SizedFile[]> {
  const stats = await stat(source);
  if (stats.isFile()) return [{ path: "", bytes: stats.size }];
  return filesUnder(Buffer.from(source)).map(({ path, bytes }) => ({ path, bytes }));
}

/** The request lists files to leave out, by their paths from the folder. */
export async function getDir(stream: ServerHttp2Stream, path: string): Promise<void> {
  const skip = await readRequest<string[]>(stream);
  if (!(await stat(path)).isDirectory()) throw new Error(`${path} is not a folder`);
  const options = ["--hard-dereference", "--ignore-failed-read", "--anchored", "--no-wildcards", "--exclude-from=-"];
  const tar = startTar(stream, ["-c", ...options, "-f", "-", "-C", path, "."]);
  // tar reads a name from each line, so one with a line break would name other files.
  const names = skip.filter((name) => !/\n|\s$/.test(name));
  tar.stdin.on("error", () => {}).end(names.map((name) => `./${name}\n`).join(""));
  stream.respond();
  tar.stdout.pipe(stream.resume(), { end: false });
  // Status 1 says that a file changed meanwhile, as a live log does.
  await succeeded(tar, 1);
  stream.end();
}

function startTar(stream: ServerHttp2Stream, args: string[]): ChildProcessWithoutNullStreams {
  const tar = spawn("tar", args, { env: { PATH: "/usr/bin:/bin" } });
  stream.once("close", () => tar.kill());
  return tar;
}

async function succeeded(tar: ChildProcessWithoutNullStreams, worstStatus: number): Promise<void> {
  const [message, [status]] = await Promise.all([text(tar.stderr), once(tar, "close")]);
  if (status === null || status > worstStatus) throw new Error(message.trim() || "tar was killed");
}
