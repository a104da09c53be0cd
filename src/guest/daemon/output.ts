import { execFile } from "node:child_process";
import { closeSync, constants, openSync, readSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { promisify } from "node:util";

/** Of each output, the end is kept: that is where a failure is explained. */
const MAX_BYTES: number = 16 << 20;
/** The most that a pipe holds, at Linux's default limit. */
const PIPE_BYTES: number = 1 << 20;

interface OutputPipe {
  /** For the command to write to. */
  fd: number;
  /** Gives the output so far. What background processes write later is discarded, so that they never block or break. */
  close(): string;
}

/** One `mkfifo` makes enough for a usual trial, since starting it costs as much as a short command. */
const PIPES_AT_ONCE = 32;

interface Pipe {
  readFd: number;
  fd: number;
}

const spare: Pipe[] = [];
let made = 0;

/** Real pipes for stdout and stderr. Node's own are sockets, on which `echo >/dev/stderr` fails. */
export async function openOutputs(): Promise<[OutputPipe, OutputPipe]> {
  if (spare.length === 0) {
    const paths = Array.from({ length: PIPES_AT_ONCE }, () => `/dev/shm/.output-${process.pid}-${made++}`);
    await promisify(execFile)("mkfifo", ["-m", "666", ...paths], { env: { PATH: "/usr/bin:/bin" } });
    spare.push(...paths.map(openPipe));
  }
  return spare.splice(0, 2).map(openOutput) as [OutputPipe, OutputPipe];
}

function openPipe(path: string): Pipe {
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const fd = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  return { readFd, fd };
}

function openOutput({ readFd, fd }: Pipe): OutputPipe {
  const chunks: Buffer[] = [];
  let [buffered, total] = [0, 0];
  const keep = (chunk: Buffer): void => {
    chunks.push(chunk);
    buffered += chunk.length;
    total += chunk.length;
    while (buffered - (chunks[0]?.length ?? 0) >= MAX_BYTES) buffered -= chunks.shift()?.length ?? 0;
  };
  const reader = new Socket({ fd: readFd, readable: true, writable: false }).on("data", keep);
  return {
    fd,
    close() {
      keep(readPending(readFd));
      reader.off("data", keep).resume();
      closeSync(fd);
      const text = Buffer.concat(chunks.splice(0)).subarray(-MAX_BYTES).toString();
      return total > MAX_BYTES ? `[${total - MAX_BYTES} bytes left out]\n${text}` : text;
    },
  };
}

function readPending(fd: number): Buffer {
  const buffer = Buffer.allocUnsafe(PIPE_BYTES);
  try {
    return buffer.subarray(0, readSync(fd, buffer));
  } catch {
    // EAGAIN: the pipe is empty.
    return Buffer.alloc(0);
  }
}
