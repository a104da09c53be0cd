import { once } from "node:events";
import net from "node:net";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { recordConversations, replayConversation } from "../../src/gateway/conversations.ts";
import { createRecorder, createReplayer, MAX_RECORDED_BYTES } from "../../src/gateway/recording.ts";
import { listen, serve } from "../support/server.ts";
import { bearer, openTrial, specOf, TOKEN } from "./support.ts";

const API = "https://api.acme.test";

async function asVerifier(changes) {
  const opened = await openTrial(specOf(changes));
  opened.trial.enter("verifier");
  const login = bearer(opened.trial.issuePlaceholders("task").placeholders.ACME_TOKEN);
  const get = async (url, options = login, body = undefined) => {
    const response = await opened.send(url, options, body);
    return `${response.statusCode} ${await response.text()}`;
  };
  return { ...opened, login, get };
}

async function recorded(work) {
  let count = 0;
  const app = await serve((request, response) => {
    if (request.url === "/busy") return response.writeHead(429).end();
    if (request.url === "/sized") return response.writeHead(200, { "content-length": 12 }).end();
    if (request.url === "/large") return response.end(Buffer.alloc(MAX_RECORDED_BYTES + 1));
    if (request.url === "/zipped") return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("hi"));
    if (request.url === "/echo") return response.writeHead(200, { "set-cookie": "id=1" }).end(TOKEN);
    response.writeHead(request.url === "/gone" ? 404 : 200).end(String(++count));
  });
  const recording = createRecorder();
  recording.begin();
  const live = await asVerifier({ routes: { "*.acme.test": app.url }, recording });
  await work(live, recording);
  await live.get(`${API}/busy`);
  return recording.answers();
}

test("a verifier gets its answers again in their order, with other placeholders and with no server", async () => {
  const ask = async ({ get, send, login }) => [
    await get(`${API}/a`),
    await get(`${API}/a`),
    await get(`${API}/gone`),
    (await send(`${API}/sized`, { method: "HEAD" })).resume().headers["content-length"],
    await get(`${API}/zipped`),
    await get(`${API}/graphql`, { ...login, method: "POST" }, "{ one }"),
    await get(`${API}/graphql`, { ...login, method: "POST" }, "{ two }"),
  ];
  const expected = ["200 1", "200 2", "404 3", "12", "200 hi", "200 4", "200 5"];
  const recording = createReplayer(await recorded(async (live) => expect(await ask(live)).toEqual(expected)));
  const again = await asVerifier({ recording });
  expect([...(await ask(again)), await again.get(`${API}/a`), recording.missed()]).toEqual([
    ...expected,
    "200 2",
    undefined,
  ]);
});

test("a request that differs in any way that could change its answer has none", async () => {
  const answers = await recorded(async ({ get, login }) => {
    for (const path of ["a?page=1", "large"]) await get(`${API}/${path}`);
    await get(`${API}/graphql`, { ...login, method: "POST" }, "{ one }");
  });
  const requests = {
    "GET api.acme.test/a": [
      ({ get }) => get(`${API}/a?page=2`),
      ({ get }) => get(`${API}/a?page=1`, {}),
      ({ get, login }) => get(`${API}/a?page=1`, { headers: { ...login.headers, accept: "text/csv" } }),
    ],
    "POST api.acme.test/graphql": [({ get, login }) => get(`${API}/graphql`, { ...login, method: "POST" }, "{ two }")],
    "GET api.acme.test/busy": [({ get }) => get(`${API}/busy`)],
    "GET api.acme.test/large": [({ get }) => get(`${API}/large`)],
    "a connection to other.test": [async ({ connect }) => `${(await connect("other.test:443")).status} `],
  };
  for (const [missed, asks] of Object.entries(requests)) {
    for (const ask of asks) {
      const recording = createReplayer(answers);
      expect([await ask(await asVerifier({ recording })), recording.missed()]).toEqual([
        expect.stringMatching(/^403 /),
        missed,
      ]);
    }
  }
});

test("a second start of the verifier replaces the first one's answers, and none holds a token or a cookie", async () => {
  const answers = await recorded(async ({ get }, recording) => {
    for (const path of ["a", "b", "echo"]) await get(`${API}/${path}`);
    recording.begin();
    await get(`${API}/a`);
  });
  expect(answers.map(({ body }) => String(body))).toEqual(["3", "2", expect.not.stringContaining(TOKEN)]);
  expect(JSON.stringify(answers)).not.toContain("cookie");
});

test("a judge is asked anew, and only the verifier's requests are recorded", async () => {
  const judge = await serve();
  const recording = createReplayer([]);
  const { get } = await asVerifier({ recording, judgeUrls: [judge.url] });
  expect([await get(`${judge.url}/v1`, {}), recording.missed()]).toEqual(["200 ok", undefined]);
  const answers = await recorded(({ trial, get }) => {
    trial.enter("cleanup");
    return get(`${API}/a`);
  });
  expect(answers).toEqual([]);
});

test("a server that speaks another protocol than HTTP is played back, until the client says something new", async () => {
  const talk = async (port, lines) => {
    const socket = net.connect(port, "127.0.0.1").on("error", () => {});
    const next = () => Promise.race([once(socket, "data").then(String), once(socket, "close").then(() => "closed")]);
    const heard = [await next()];
    for (const line of lines) heard.push(await (socket.write(line) && next()));
    socket.end();
    return heard;
  };
  const server = await listen(
    net.createServer((socket) => socket.on("data", (data) => socket.write(String(data).toUpperCase())).write("hello")),
  );
  const recorder = recordConversations();
  const through = await listen(
    net.createServer((client) => {
      const upstream = net.connect(server, "127.0.0.1");
      client.pipe(upstream).pipe(client);
      recorder.record("server", client, upstream);
    }),
  );
  await talk(through, ["one", "two"]);
  await talk(through, ["other"]);

  let misses = 0;
  const used = new Set();
  const replay = await listen(
    net.createServer((client) => replayConversation(recorder.conversations(), used, client, () => misses++)),
  );
  expect(await talk(replay, ["other"])).toEqual(["hello", "OTHER"]);
  expect([await talk(replay, ["one", "two"]), misses]).toEqual([["hello", "ONE", "TWO"], 0]);
  expect([await talk(replay, ["one", "three"]), misses]).toEqual([["hello", "ONE", "closed"], 1]);
});
