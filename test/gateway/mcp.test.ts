import { once } from "node:events";
import http from "node:http";
import { expect, test } from "vitest";
import { serve } from "../support/server.ts";
import { openTrial, specOf } from "./support.ts";

async function setUp(handler) {
  const app = await serve(handler);
  return { ...app, ...(await openTrial(specOf({ routes: { "mcp.acme.test": app.url } }))) };
}

test("Mcp-* headers pass untouched both ways, even one that is named like a credential", async () => {
  const { send, seen, placeholder } = await setUp((_, response) => response.setHeader("Mcp-Session-Id", "s-1").end());
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "get_issue",
    "mcp-param-owner": "=?base64?Wm/Dqw==?=",
    "mcp-param-token": placeholder,
  };
  const response = await send("https://mcp.acme.test/", { method: "POST", headers }, "{}");
  expect(seen[0].headers).toMatchObject(headers);
  expect(response.headers["mcp-session-id"]).toBe("s-1");
});

test("a large result passes whole", async () => {
  const result = "0123456789 ".repeat(2_000_000);
  const { send } = await setUp((_, response) => response.end(result));
  expect((await (await send("https://mcp.acme.test/")).text()) === result).toBe(true);
});

test.each([
  ["before the answer", "end"],
  ["before the answer", "destroy"],
  ["during the answer", "end"],
  ["during the answer", "destroy"],
])("a client that closes its request %s, by %s(), closes it at the server", async (when, close) => {
  const { connectTls, server, trial } = await setUp(() => {});
  const socket = await connectTls("mcp.acme.test");
  const request = http.request({ method: "POST", createConnection: () => socket }).on("error", () => {});
  request.end("{}");
  const [, response] = await once(server, "request");
  if (when === "during the answer") {
    response.write("data: progress\n\n");
    (await once(request, "response"))[0].on("error", () => {});
  }
  socket[close]();
  await once(response, "close");
  expect(trial.requests()).toMatchObject([{ fault: null }]);
});
