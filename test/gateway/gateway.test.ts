import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/gateway/gateway.ts";
import { createAuthority } from "../../src/gateway/transport/authority.ts";
import { listen, serve } from "../support/server.ts";
import { ask, bearer, openTrial, specOf, TOKEN } from "./support.ts";

const cellAt = (host: string) => specOf({ apps: [{ ...specOf().apps[0], hosts: [], cellHosts: [host] }] });
const echoServer = () => listen(net.createServer((socket) => socket.pipe(socket)));

async function serveTls(name: string) {
  const authority = await createAuthority();
  const dir = mkdtempSync(join(tmpdir(), "gateway-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "ca.pem"), authority.certificate);
  const context = await authority.contextFor(name);
  const server = await serve(undefined, { SNICallback: (_, done) => done(null, context) });
  return { ...server, env: { NODE_EXTRA_CA_CERTS: join(dir, "ca.pem") } };
}

test("an app's other host closes for the agent, on a connection that is already open too", async () => {
  const { url, seen } = await serve();
  const { trial, connectTls } = await openTrial(specOf({ routes: { "*.acme.test": url } }));
  const socket = await connectTls("api.acme.test");
  expect(await (await ask(socket, { method: "POST", path: "/private?q=1" }, "abc")).text()).toBe("ok");
  trial.enter("agent");
  const refused = await ask(socket, {});
  expect(refused.statusCode).toBe(403);
  expect(await refused.text()).toMatch(/^connector-evals: api.acme.test is closed.*\n$/);
  expect(seen).toHaveLength(1);
  const common = { at: expect.any(Number), ms: expect.any(Number), host: "api.acme.test", port: 443, app: "acme" };
  expect(trial.requests()).toEqual([
    { ...common, phase: "setup", method: "POST", status: 200, bytes_in: 3, bytes_out: 2, fault: null, escape: null },
    {
      ...common,
      phase: "agent",
      method: "GET",
      status: null,
      bytes_in: 0,
      bytes_out: 0,
      fault: "blocked",
      escape: "closed-host",
    },
  ]);
});

test("with escapes allowed, the other host works and is counted", async () => {
  const { url, seen } = await serve();
  const { trial, send, placeholder } = await openTrial(specOf({ routes: { "*.acme.test": url }, allowEscapes: true }));
  trial.enter("agent");
  await send("https://api.acme.test/", bearer(placeholder));
  expect(seen[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect(trial.requests()).toMatchObject([{ status: 200, escape: "closed-host" }]);
});

test("a client that ignores the proxy is served by SNI or Host, over one connection to the server", async () => {
  const { url, seen } = await serve();
  const { trial, enter, ca, placeholder } = await openTrial(specOf({ routes: { "*.acme.test": url } }));
  expect(trial.redirects).toEqual({ names: ["mcp.acme.test", "api.acme.test"], ports: [443, 80] });
  trial.enter("agent");
  await (
    await ask(tls.connect({ socket: await enter(443, []), servername: "mcp.acme.test", ca }), bearer(placeholder))
  ).text();
  await ask(await enter(80), { headers: { host: "mcp.acme.test" } });
  expect(seen[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect(seen[1].socket).toBe(seen[0].socket);
  expect(trial.requests()).toMatchObject([
    { port: 443, escape: "unaccounted" },
    { port: 80, escape: null },
  ]);
});

test("a cell's server and a model server on this machine are reached at their own ports", async () => {
  const [{ port, seen }, model] = [await serve(), await echoServer()];
  const { trial, enter, placeholder } = await openTrial({
    ...cellAt(`localhost:${port}`),
    openUrls: [`http://127.0.0.1:${model}/v1`],
  });
  trial.setPolicy({ network_mode: "no-network", allowed_hosts: [] });
  expect(trial.redirects).toEqual({ names: [], ports: [port, model] });
  await ask(await enter(port), bearer(placeholder));
  expect(seen[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect((await (await enter(model)).end(placeholder).toArray()).join("")).toBe(placeholder);
});

test("a server on this machine that the project does not name is closed", async () => {
  const { port, server } = await serve();
  let connections = 0;
  server.on("connection", () => connections++);
  const { connect, send } = await openTrial(specOf());
  for (const host of ["localhost", "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"]) {
    expect((await connect(`${host}:${port}`)).status).toBe(403);
    expect(await (await send(`http://${host}:${port}/`)).text()).toContain("private or local");
  }
  expect(connections).toBe(0);
});

test("a change of policy closes a tunnel that it no longer allows", async () => {
  const port = await echoServer();
  const { trial, connect } = await openTrial(specOf({ namedHosts: ["127.0.0.1"] }));
  const { socket } = await connect(`127.0.0.1:${port}`);
  trial.setPolicy({ network_mode: "allowlist", allowed_hosts: ["127.0.0.0/8"] });
  socket.write("ping");
  expect(String(await once(socket, "data"))).toBe("ping");
  trial.setPolicy({ network_mode: "no-network", allowed_hosts: [] });
  await once(socket, "close");
  expect(trial.requests()).toMatchObject([{ method: "CONNECT", bytes_in: 4, bytes_out: 4 }]);
});

test("a client that hangs up on the gateway's certificate is logged, and one with a spare connection is not", async () => {
  const { url } = await serve();
  const { trial, connect, connectTls, send } = await openTrial(specOf({ routes: { "*.acme.test": url } }));
  await send("https://mcp.acme.test/");
  const spare = await connectTls("mcp.acme.test");
  await once(spare, "secureConnect");
  await once(spare.end().resume(), "close");
  const { socket } = await connect("api.acme.test:443");
  await once(tls.connect({ socket, servername: "api.acme.test" }), "error");
  await expect
    .poll(() => trial.requests())
    .toMatchObject([
      { host: "mcp.acme.test", method: "GET" },
      { host: "api.acme.test", method: "HANDSHAKE", fault: "tls" },
    ]);
});

test("a token goes only to a server whose certificate is trusted and has its name", async () => {
  const [good, misnamed] = [await serveTls("localhost"), await serveTls("other.test")];
  for (const [server, env, fault] of [
    [good, {}, "tls"],
    [misnamed, misnamed.env, "tls"],
    [good, good.env, null],
  ]) {
    const { send, trial, placeholder } = await openTrial(specOf({ routes: { "mcp.acme.test": server.url } }), env);
    await send("https://mcp.acme.test/", bearer(placeholder));
    expect(trial.requests()).toMatchObject([{ fault }]);
    expect(server.seen).toHaveLength(fault ? 0 : 1);
  }
});

test("the user's proxy is asked for the server that a route leads to", async () => {
  const server = await serveTls("stand-in.test");
  const proxy = await serve();
  const asked = [];
  proxy.server.on("connect", (request, socket) => {
    asked.push(request.url, request.headers["proxy-authorization"]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(net.connect(server.port, "127.0.0.1")).pipe(socket);
  });
  const env = {
    ...server.env,
    HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${proxy.port}`,
    http_proxy: `127.0.0.1:${proxy.port}`,
  };
  const routes = { "mcp.acme.test": "https://stand-in.test", "plain.test": "http://stand-in.test" };
  const { send } = await openTrial(specOf({ routes }), env);
  expect(await (await send("https://mcp.acme.test/")).text()).toBe("ok");
  expect(asked).toEqual(["stand-in.test:443", `Basic ${btoa("me:p@ss")}`]);
  await send("http://plain.test/");
  expect(asked[2]).toBe("stand-in.test:80");
});

test("a proxy of a kind that cannot be used is refused, without showing its password", async () => {
  await expect(createGateway({ env: { HTTPS_PROXY: "socks5://me:hunter2@localhost" } })).rejects.toThrow(
    /^HTTPS_PROXY (?!.*hunter2)/,
  );
});

test("a server that hangs up is logged, before or during its answer", async () => {
  const { url } = await serve((request, response) =>
    request.url === "/late" ? response.write("a", () => response.destroy()) : response.destroy(),
  );
  const { send, trial } = await openTrial(specOf({ routes: { "mcp.acme.test": url } }));
  expect((await send("https://mcp.acme.test/")).statusCode).toBe(502);
  await expect(send("https://mcp.acme.test/late").then((response) => response.text())).rejects.toThrow();
  expect(trial.requests()).toMatchObject([{ status: null, fault: "reset" }, { status: 200 }]);
});

test("malformed input gets a 400, and a closed trial serves nothing", async () => {
  const { enter, trial } = await openTrial(specOf());
  for (const line of ["GET / HTTP/1.1", "CONNECT [:1 HTTP/1.1", "nonsense"]) {
    const socket = await enter();
    socket.write(`${line}\r\nhost: a\r\n\r\n`);
    expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 400/);
  }
  trial.close();
  await expect(ask(await enter(), { path: "http://mcp.acme.test/" })).rejects.toThrow();
  expect(trial.requests()).toEqual([]);
});

test("the sandbox's files hold certificates and no key, and Node's holds only the gateway's", async () => {
  const [own, bundle] = (await openTrial(specOf())).trial.files.map(({ content }) =>
    String(content).match(/BEGIN [A-Z ]+/g),
  );
  expect(own).toEqual(["BEGIN CERTIFICATE"]);
  expect(bundle.length).toBeGreaterThan(100);
  expect([...new Set(bundle)]).toEqual(own);
});
