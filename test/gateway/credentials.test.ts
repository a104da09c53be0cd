import { once } from "node:events";
import { brotliCompressSync, createGzip, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createCredentials } from "../../src/gateway/credential/credentials.ts";
import { serve } from "../support/server.ts";
import { ask, bearer, openTrial, specOf, TOKEN } from "./support.ts";

const MCP = "https://mcp.acme.test/";
const API = "https://api.acme.test/";
const base64 = (text: string) => Buffer.from(text).toString("base64");

async function setUp(handler?, changes = {}) {
  const server = await serve(handler);
  return { ...server, ...(await openTrial(specOf({ routes: { "*.test": server.url }, ...changes }))) };
}

test("the real value goes into credential headers, and nowhere else in a request", async () => {
  const apps = [{ ...specOf().apps[0], credentialHeaders: ["X-Acme"] }];
  const { send, seen, placeholder } = await setUp(
    (request, response) => request.toArray().then((body) => response.end(String(body.join("") === TOKEN))),
    { apps },
  );
  const headers = {
    authorization: `Basic ${base64(`me:${placeholder}`)}`,
    "x-api-key": placeholder,
    cookie: `s=${placeholder}`,
    "x-acme": placeholder,
    "user-agent": placeholder,
  };
  const response = await send(`${MCP}?t=${placeholder}`, { method: "POST", headers }, placeholder);
  expect(await response.text()).toBe("false");
  expect(seen[0].url).toBe(`/?t=${placeholder}`);
  expect(seen[0].headers).toMatchObject({
    authorization: `Basic ${base64(`me:${TOKEN}`)}`,
    "x-api-key": TOKEN,
    cookie: `s=${TOKEN}`,
    "x-acme": TOKEN,
    "user-agent": placeholder,
    host: "mcp.acme.test",
  });
});

test("another host gets the placeholder, whatever the Host header says", async () => {
  const { send, seen, placeholder } = await setUp();
  await send("https://other.test/", { headers: { ...bearer(placeholder).headers, host: "mcp.acme.test" } });
  await send(MCP, { path: "https://other.test/x", headers: { ...bearer(placeholder).headers, host: "other.test" } });
  expect(seen.map(({ headers, url }) => [headers.host, url, headers.authorization])).toEqual([
    ["other.test", "/", `Bearer ${placeholder}`],
    ["mcp.acme.test", "/x", `Bearer ${TOKEN}`],
  ]);
});

test("a redirect is handed to the client, not followed", async () => {
  const { send, seen, placeholder } = await setUp((_, response) =>
    response.writeHead(302, { location: `https://other.test/?t=${TOKEN}` }).end(),
  );
  expect((await send(MCP, bearer(placeholder))).headers.location).toBe(`https://other.test/?t=${placeholder}`);
  expect(seen).toHaveLength(1);
});

test("a task's placeholder works until it is revoked, and another trial's never", async () => {
  const { send, seen, trial, gateway } = await setUp();
  const issued = trial.issuePlaceholders("task");
  const own = issued.placeholders.ACME_TOKEN;
  const foreign = gateway.openTrial(specOf()).issuePlaceholders("agent").placeholders.ACME_TOKEN;
  await send(API, bearer(own));
  issued.revoke();
  await send(API, bearer(own));
  await send(API, bearer(foreign));
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(
    [TOKEN, own, foreign].map((token) => `Bearer ${token}`),
  );
});

test.each([
  ["mcp.acme.test", 443, true, true],
  ["mcp.acme.test", 80, false, false],
  ["mcp.acme.test", 443, false, false],
  ["api.acme.test", 443, true, false],
  ["staging.test", 8080, false, true],
  ["localhost", 3000, false, true],
  ["localhost", 3001, false, false],
])("in the agent's phase, for %s:%d with TLS %s, the swap is %s", async (host, port, secure, swapped) => {
  const spec = specOf();
  spec.apps[0].cellHosts.push("staging.test:8080", "localhost:3000");
  const credentials = createCredentials(spec);
  const headers = { authorization: credentials.issuePlaceholders("agent").placeholders.ACME_TOKEN };
  await credentials.authorize(
    { headers },
    { host, port, secure },
    {
      spec,
      phase: "agent",
      policy: { network_mode: "public", allowed_hosts: [] },
    },
  );
  expect(headers.authorization === TOKEN).toBe(swapped);
});

test.each([
  ["identity", Buffer.from],
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
])("an echo comes back as the placeholder under %s", async (encoding, compress) => {
  const { send, placeholder } = await setUp((request, response) => {
    const body = compress(JSON.stringify([request.headers.authorization, `acme_${"x1".repeat(12)}`, placeholder]));
    response
      .writeHead(401, `Bad ${TOKEN}`, { "x-echo": TOKEN, "content-encoding": encoding, "content-length": body.length })
      .end(body);
  });
  const response = await send(MCP, bearer(placeholder));
  expect([response.statusMessage, response.headers["x-echo"]]).toEqual([`Bad ${placeholder}`, placeholder]);
  expect(JSON.parse(await response.text())).toEqual([`Bearer ${placeholder}`, "*".repeat(29), placeholder]);
  expect(await (await send(MCP, { method: "HEAD" })).text()).toBe("");
});

test("an echo of Basic credentials does not decode to the token", async () => {
  const { send, placeholder } = await setUp((request, response) =>
    response.end(request.headers.authorization.slice(6)),
  );
  const response = await send(MCP, { headers: { authorization: `Basic ${base64(`bob:${placeholder}`)}` } });
  expect(Buffer.from(await response.text(), "base64").toString()).toContain(placeholder.slice(1, -1));
});

test("an answer in an encoding that cannot be searched is withheld", async () => {
  const { send, seen } = await setUp((_, response) => response.writeHead(200, { "content-encoding": "zstd" }).end("x"));
  expect((await send(MCP, { headers: { "accept-encoding": "zstd, gzip" } })).statusCode).toBe(502);
  expect(seen[0].headers["accept-encoding"]).toBe("gzip");
});

test("ranges, upgrades, trailers and TRACE do not get around the filter", async () => {
  const { send, seen, placeholder } = await setUp((_, response) => {
    response.write("a");
    response.addTrailers({ "x-echo": TOKEN });
    response.end();
  });
  const headers = { ...bearer(placeholder).headers, range: "bytes=0-3", connection: "upgrade", upgrade: "websocket" };
  const response = await send(MCP, { method: "TRACE", headers });
  expect([await response.text(), response.rawTrailers]).toEqual(["a", []]);
  const { range, upgrade, authorization } = seen[0].headers;
  expect([range, upgrade, authorization]).toEqual([undefined, undefined, `Bearer ${placeholder}`]);
});

test("each event of a compressed stream arrives before the next is sent", async () => {
  const events = createGzip();
  const { send, trial, placeholder } = await setUp((_, response) => {
    response.writeHead(200, { "content-encoding": "gzip" }).flushHeaders();
    events.pipe(response);
  });
  const response = await send(MCP, bearer(placeholder));
  for (const data of ["one", TOKEN]) {
    events.write(`data: ${data}\n\n`);
    events.flush();
    expect(String(await once(response, "data"))).toBe(`data: ${data.replace(TOKEN, placeholder)}\n\n`);
  }
  expect(trial.requests()).toMatchObject([{ status: 200, bytes_out: 56, fault: null }]);
});

test("a process that the agent left can use neither the verifier's placeholder nor its own on the app's other hosts", async () => {
  const { connectTls, seen, trial, placeholder } = await setUp();
  trial.enter("agent");
  trial.enter("teardown");
  const verifiers = trial.issuePlaceholders("task").placeholders.ACME_TOKEN;
  const later = [trial.env.CONNECTOR_EVALS_TAGS];
  const statusOf = async (host: string, tags: string[], token: string) =>
    (await ask(await connectTls(host, tags), bearer(token))).statusCode;
  await statusOf("mcp.acme.test", ["acme"], verifiers);
  expect(await statusOf("api.acme.test", ["acme"], placeholder)).toBe(403);
  await statusOf("api.acme.test", later, placeholder);
  trial.enter("verifier");
  await statusOf("api.acme.test", later, placeholder);
  await statusOf("api.acme.test", later, verifiers);
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(
    [verifiers, TOKEN, placeholder, TOKEN].map((token) => `Bearer ${token}`),
  );
});
