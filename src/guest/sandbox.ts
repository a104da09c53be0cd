import type { Duplex } from "node:stream";
import type { FileContent } from "../base/files.ts";
import type { Room, SizedFile } from "../base/room.ts";

export interface ExecRequest {
  /** Run by `bash -c`. Neither it nor `env` appears in an argument list outside the sandbox. */
  command: string;
  cwd?: string;
  env?: Record<string, string>;
  user?: string;
  /** On a timeout or an abort the command's process group is killed, and the call rejects. */
  timeoutSec?: number;
  signal?: AbortSignal;
}

export interface ExecResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** What a trial needs of any sandbox, a cloud provider's included. */
export interface Shell {
  /** Resolves when the command exits, even if it leaves processes running. Those live until the sandbox stops. */
  exec(request: ExecRequest): Promise<ExecResult>;
  /** Paths are absolute. Missing folders are made. */
  writeFiles(files: FileContent[]): Promise<void>;
  downloadFile(source: string, target: string): Promise<void>;
}

/** A connection that a process in the sandbox made to one of the ports that lead to the gateway. */
export interface Outbound {
  socket: Duplex;
  port: number;
  /** The apps whose tap or shim started the process. Empty if none did; null if that cannot be read. */
  tags: string[] | null;
}

/** How the sandbox's processes find the gateway, beside the proxy's port. */
export interface Redirects {
  /** Names that resolve to the sandbox's loopback, for clients that ignore proxy variables. */
  names: string[];
  /** Loopback ports whose connections go to the gateway. */
  ports: number[];
}

/** A sandbox in which our daemon runs. */
export interface Sandbox extends Shell {
  uploadFile(source: string, target: string): Promise<void>;
  /** These copy the folder's content. A download takes files and folders only, and stays inside `target`. */
  uploadDir(source: string, target: string): Promise<void>;
  /** Leaves out the paths in `skip`. Resolves to the further files that it left out, for lack of `room`. */
  downloadDir(source: string, target: string, bounds?: { skip: string[]; room: Room }): Promise<SizedFile[]>;
  /** Opens the proxy's port and the redirects. */
  listen(redirects: Redirects, accept: (connection: Outbound) => void): Promise<void>;
  /** Resolves when every process of the sandbox is gone. */
  stop(): Promise<void>;
}
