// Runs as a trial's solution. Prints how many milliseconds each of our layers adds to a call, in several batches.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https, { get } from "node:https";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";

type Call = () => unknown;

async function added(calls: number, ours: Call, bare: Call): Promise<number[]> {
  const mean = async (call: Call): Promise<number> => {
    const started = performance.now();
    for (let done = 0; done < calls; done++) await call();
    return (performance.now() - started) / calls;
  };
  const batches: number[] = [];
  while (batches.length <= 5) batches.push((await mean(ours)) - (await mean(bare)));
  return batches.slice(1);
}

function mcpServer(command: string, ...args: string[]): (method: string, bytes?: number) => Call {
  const { stdin, stdout } = spawn(command, args);
  const replies = createInterface({ input: stdout });
  let id = 0;
  return (method, bytes) => () => {
    stdin.write(`${JSON.stringify({ id: id++, method, params: { name: "tool_0", arguments: { bytes } } })}\n`);
    return once(replies, "line");
  };
}

function request(url: string): Call {
  return async () => {
    const [response] = await once(get(url, { headers: { authorization: `Bearer ${process.env.TOKEN}` } }), "response");
    if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}`);
    await response.toArray();
  };
}

/** It waits for all of a short answer, so the first byte comes no later. */
function modelCall(client: typeof http | typeof https, origin: string): Call {
  const body = Buffer.from(JSON.stringify({ model: "gpt-5.5", messages: [{ content: "some text ".repeat(50_000) }] }));
  const options = { method: "POST", headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` } };
  return async () => {
    const [response] = await once(client.request(`${origin}/v1/chat/completions`, options).end(body), "response");
    if (response.statusCode !== 200) throw new Error(`${origin} answered ${response.statusCode}`);
    await response.toArray();
  };
}

const nearby = http.createServer((request, response) => request.resume().on("end", () => response.end("{}")));
await once(nearby.listen(0, "127.0.0.1"), "listening");
const [launcher = "", echo = "", program = ""] = process.argv.slice(2);
const [tapped, bare] = [mcpServer(launcher), mcpServer("node", echo)];
const tap = (calls: number, method: string, bytes?: number): Promise<number[]> =>
  added(calls, tapped(method, bytes), bare(method, bytes));
const shimmed = (): unknown => execFileSync("nothing");

console.log(
  JSON.stringify({
    "The tap adds to a call": await tap(500, "tools/call", 1000),
    "The tap adds to a list of 200 tools": await tap(20, "tools/list"),
    "The tap adds to a 2 MB result": await tap(3, "tools/call", 2e6),
    "The tap adds to a 20 MB result": await tap(1, "tools/call", 2e7),
    "A shim adds to a call": await added(30, shimmed, () => execFileSync(program)),
    // No request can leave a sandbox but through the gateway, so this counts the client's and the server's time too.
    "A whole request through the gateway, warm": await added(200, request("https://api.bench.test/"), () => {}),
    // Against a server in the sandbox with no TLS, so this counts the way out of the sandbox too.
    "The gateway adds to the first byte of a 500 kB model call": await added(
      50,
      modelCall(https, "https://api.openai.com"),
      modelCall(http, `http://127.0.0.1:${(nearby.address() as AddressInfo).port}`),
    ),
  }),
);
process.exit();
