// A server in the agent's sandbox is offered at the same address in the verifier's.
import { existsSync, readFileSync } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { connect } from "node:net";
import { unlessGone } from "../../base/process-group.ts";
import type { Address, Running } from "../sandbox.ts";
import { holdsSocket, listProcesses } from "./processes.ts";
import { readRequest } from "./protocol.ts";
import { announce, joinTo } from "./relay.ts";
import { ownFiles } from "./verifier-files.ts";

type Listening = { address: Address; inode: string };

export async function running(): Promise<Running> {
  const processes = listProcesses().length;
  const others = processes === 0 ? [] : listeningSockets().filter(({ inode }) => !holdsSocket(process.pid, [inode]));
  return { processes, servers: others.map(({ address }) => address) };
}

export function listeningSockets(): Listening[] {
  const rows = (table: string): string[] =>
    unlessGone(() => readFileSync(`/proc/net/${table}`, "utf8"))?.split("\n") ?? [];
  const tcp = [...rows("tcp"), ...rows("tcp6")].flatMap((row) => {
    // Its address, no peer, the state LISTEN, five other columns, and the inode.
    const [, host = "", port = "", inode] = row.match(/: (\w+):(\w+) \S+ 0A(?: +\S+){5} +(\d+)/) ?? [];
    return inode === undefined ? [] : { address: { host: hostOf(host), port: Number.parseInt(port, 16) }, inode };
  });
  const unix = rows("unix").flatMap((row) => {
    // The flag of a listener, the type of a stream, a state, the inode and the path.
    const [, inode, path = ""] = row.match(/ 00010000 0001 \w+ +(\d+) (\/.*)/) ?? [];
    return inode === undefined ? [] : { address: { path }, inode };
  });
  return [...tcp, ...unix];
}

/** The kernel prints an address as words of four bytes, each with its lowest first. */
function hostOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  return bytes.length === 4 ? bytes.join(".") : bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
}

export async function offer(stream: ServerHttp2Stream): Promise<void> {
  const address = await readRequest<Address>(stream);
  if ("path" in address && (existsSync(address.path) || ownFiles().has(address.path))) throw new Error("it is taken");
  await announce(stream, [{ ...address, readableAll: "path" in address, writableAll: "path" in address }], () => []);
}

export async function reach(stream: ServerHttp2Stream, address: string): Promise<void> {
  // A refusal shows as the socket's close, since the client must not read it as an answer.
  const socket = connect({ ...JSON.parse(address), allowHalfOpen: true, noDelay: true }).on("error", () => {});
  joinTo(stream, socket);
}
