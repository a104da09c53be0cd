import { once } from "node:events";
import http from "node:http";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createEventReader } from "../../src/gateway/model/bodies.ts";
import { apiOf, createUsageReader } from "../../src/gateway/model/usage.ts";
import { TAGS_VARIABLE } from "../../src/guest/layout.ts";
import { withModelCalls } from "../../src/meter/model-usage.ts";
import { loadListPrices } from "../../src/meter/price.ts";
import { replaceInText } from "../../src/secrets/replacer.ts";
import { serve } from "../support/server.ts";
import { ask, bearer, openTrial, specOf } from "./support.ts";

const KEY = "sk-ant-api03-Zq81LmXw4Rt7Yb2Nc5Vd9Kf3Hj6Ps0Ga";
const JUDGE_KEY = "AIzaHs27Jw94Pb61Yf38Qm05EaT4";
const CHAT = "https://model.test/v1/chat/completions";
const POST = { method: "POST" };
const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const tokens = (input, cache_read, cache_write, output, reasoning) => ({
  input,
  cache_read,
  cache_write,
  output,
  reasoning,
});
const LAST = sse({ model: "m", usage: { prompt_tokens: 10, completion_tokens: 2, cost: 0.5 } });

async function modelTrial(handler) {
  const server = await serve(handler);
  const keys = [
    { value: KEY, urls: ["https://model.test/v1"], forAgent: true },
    { value: JUDGE_KEY, urls: ["https://judge.test"], forAgent: false },
  ];
  const models = { urls: keys.flatMap(({ urls }) => urls), keys };
  const opened = await openTrial(specOf({ models, routes: { "*.test": server.url } }));
  opened.trial.enter("agent");
  const hide = (text) => replaceInText(opened.trial.hideKeys([]), text);
  return { ...opened, ...server, hide };
}

const ANTHROPIC_START = {
  type: "message_start",
  message: {
    model: "claude-sonnet-4-6",
    usage: {
      input_tokens: 10,
      cache_read_input_tokens: 200,
      cache_creation_input_tokens: 3000,
      cache_creation: { ephemeral_5m_input_tokens: 2000, ephemeral_1h_input_tokens: 1000 },
      output_tokens: 1,
    },
  },
};
const ANTHROPIC_END = {
  type: "message_delta",
  usage: {
    input_tokens: null,
    output_tokens: 50,
    output_tokens_details: { thinking_tokens: 7 },
    server_tool_use: { web_search_requests: 2 },
  },
};
const GEMINI = [
  { modelVersion: "gemini-2.5-pro", usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 1 } },
  {
    candidates: [{ content: { parts: [{ text: "é" }] } }],
    usageMetadata: {
      promptTokenCount: 100,
      toolUsePromptTokenCount: 5,
      cachedContentTokenCount: 40,
      candidatesTokenCount: 9,
      thoughtsTokenCount: 6,
    },
  },
];
const RESPONSE = {
  model: "gpt-5.5",
  usage: {
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 40, cache_write_tokens: 30 },
    output_tokens: 9,
    output_tokens_details: { reasoning_tokens: 4 },
    total_tokens: 109,
  },
};
const chat = (usage) => sse({ usage: null }, { usage: { prompt_tokens: 100, completion_tokens: 9, ...usage } });

// The fields are those of each provider's own SDK.
test.each([
  [
    "Anthropic's stream",
    "/v1/messages",
    sse(ANTHROPIC_START, ANTHROPIC_END),
    { tokens: tokens(3210, 200, 3000, 50, 7) },
  ],
  [
    "a proxy's stream that ends with zeros",
    "/v1/messages",
    sse(ANTHROPIC_START, { usage: { input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 50 } }),
    { tokens: tokens(3210, 200, 3000, 50, 0) },
  ],
  [
    "Anthropic's compaction, on Vertex",
    "/v1/projects/p/locations/global/publishers/anthropic/models/claude-sonnet-4-6:rawPredict",
    JSON.stringify({
      usage: {
        ...{ input_tokens: 10, output_tokens: 2 },
        iterations: [
          { type: "compaction", input_tokens: 500, output_tokens: 30 },
          { type: "message", input_tokens: 10, output_tokens: 2 },
        ],
      },
    }),
    { tokens: tokens(510, 0, 0, 32, 0) },
  ],
  [
    "a stream of responses",
    "/backend-api/codex/responses",
    sse({ response: { usage: null } }, { type: "response.incomplete", response: RESPONSE }).replaceAll("\n", "\r\n"),
    { model: "gpt-5.5", tokens: tokens(100, 40, 30, 9, 4), billed: undefined },
  ],
  ["one response", "/v1/responses/compact", JSON.stringify(RESPONSE, null, 2), { tokens: tokens(100, 40, 30, 9, 4) }],
  [
    "Gemini's stream",
    "/v1beta/models/g:streamGenerateContent",
    sse(...GEMINI).trim(),
    { tokens: tokens(105, 40, 0, 15, 6) },
  ],
  [
    "Gemini's array",
    "/v1beta/models/g:streamGenerateContent",
    JSON.stringify(GEMINI),
    { model: "gemini-2.5-pro", tokens: tokens(105, 40, 0, 15, 6) },
  ],
  [
    "OpenRouter's bill",
    "/api/v1/chat/completions",
    `: PROCESSING\n\n${chat({ cost: 1, cost_details: { upstream_inference_cost: 0.9 } })}data: [DONE]\n\n`,
    { billed: 1 },
  ],
  ["a free model's", "/chat/completions", chat({ cost: 0 }), { billed: 0 }],
  [
    "OpenRouter's, with the user's own key",
    "/chat/completions",
    chat({ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }),
    { billed: 5.25 },
  ],
  [
    "xAI's",
    "/chat/completions",
    chat({ total_tokens: 139, completion_tokens_details: { reasoning_tokens: 30 }, cost_in_usd_ticks: 5e9 }),
    { tokens: tokens(100, 0, 0, 39, 30), billed: 0.5 },
  ],
  [
    "DeepSeek's cache",
    "/chat/completions",
    chat({ prompt_cache_hit_tokens: 64 }),
    { tokens: tokens(100, 64, 0, 9, 0) },
  ],
])("usage is read from %s, wherever the chunks end", (_, path, body, expected) => {
  const bytes = Buffer.from(body);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: bytes.length }), (size) => {
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      expect(usageIn(apiOf(path), chunks)).toMatchObject(expected);
    }),
    { seed: 1, numRuns: 30 },
  );
});

function usageIn(api, chunks) {
  const read = createUsageReader(api);
  let usage: unknown;
  const events = createEventReader((event) => (usage = read(event) ?? usage));
  for (const chunk of chunks) events.push(Buffer.from(chunk));
  events.end();
  return usage;
}

test("an answer of any shape gives no counts but whole ones, and counting tokens is no call", () => {
  fc.assert(
    fc.property(fc.constantFrom("anthropic", "chat", "responses", "gemini"), fc.jsonValue(), (api, value) => {
      const usage = {
        input_tokens: value,
        prompt_tokens: value,
        promptTokenCount: value,
        iterations: value,
        cost: value,
      };
      const read = usageIn(api, [sse(value, { usage: value }, { message: value, usage })]);
      for (const count of Object.values(read?.tokens ?? {})) expect(count).toBeGreaterThanOrEqual(0);
    }),
    { seed: 1 },
  );
  expect(["/v1/messages/count_tokens", "/v1beta/models/g:countTokens", "/v1/models"].filter(apiOf)).toEqual([]);
});

test("a list price knows the cache's two lifetimes, searches and the tier of service", async () => {
  const price = await loadListPrices();
  const usage = usageIn("anthropic", [sse(ANTHROPIC_START, ANTHROPIC_END)]);
  const sonnet = (10 * 3 + 200 * 0.3 + 2000 * 3.75 + 1000 * 6 + 50 * 15) / 1e6 + 2 * 0.01;
  for (const host of ["api.anthropic.com", "localhost"])
    expect(price(usage, usage.model, { host })).toBeCloseTo(sonnet, 10);
  const [usual, flex, unknown] = ["default", "flex", "new"].map((service_tier) =>
    price(usageIn("responses", [JSON.stringify({ ...RESPONSE, service_tier })]), "gpt-5.6-sol", {
      host: "api.openai.com",
    }),
  );
  expect([flex * 2, unknown]).toEqual([usual, usual]);
  expect(price(usage, "my-own-model", { host: "localhost" })).toBeNull();
});

test("an advisor's round has the price of the advisor's model", async () => {
  const own = { input_tokens: 1000, output_tokens: 100 };
  const iterations = [
    { type: "message", ...own },
    { type: "advisor_message", model: "claude-opus-4-6", input_tokens: 2000, output_tokens: 400 },
  ];
  const usage = usageIn("anthropic", [JSON.stringify({ usage: { ...own, iterations } })]);
  const price = (await loadListPrices())(usage, "claude-haiku-4-5", { host: "api.anthropic.com" });
  expect(usage.tokens).toEqual(tokens(3000, 0, 0, 500, 0));
  expect(price).toBeCloseTo((1000 * 1 + 100 * 5 + 2000 * 5 + 400 * 25) / 1e6, 10);
});

test("a harness that counts more tokens than the gateway does not lower the provider's bill", () => {
  const calls = [{ phase: "agent", status: 200, complete: true, tokens: tokens(100, 0, 0, 9, 0), cost_usd: 1 }];
  const costWith = (cost_usd) =>
    withModelCalls({ agent: "opencode", warnings: [], usage: { input_tokens: 101, cost_usd } }, calls).usage.cost_usd;
  expect([null, 0.028, 2].map(costWith)).toEqual([1, 1, 2]);
});

test("a key goes to its own server alone, a judge's never for the agent, and no answer shows one", async () => {
  const { trial, send, connectTls, seen, hide } = await modelTrial((request, response) =>
    response.writeHead(401).end(`${request.url} ${request.headers.authorization}`),
  );
  const [placeholder, judges] = [hide(KEY), hide(JUDGE_KEY)];
  expect(placeholder).toMatch(/^sk-ant-api03-\w{32}$/);
  for (const before of ["", "a", "ab"]) expect(atob(hide(btoa(`${before}${KEY}!`)))).toBe(`${before}${placeholder}!`);
  const gemini = `https://judge.test/v1beta/models/g:generateContent?alt=sse&key=${judges}`;

  const answers = [
    await send(CHAT, { ...POST, ...bearer(placeholder) }),
    await send("https://model.test/v1/models", bearer(placeholder)),
  ];
  await send("https://other.test/", bearer(placeholder));
  await send("https://judge.test/", bearer(placeholder));
  await send("https://model.test/", { method: "TRACE", ...bearer(placeholder) });
  await send(gemini, POST);
  trial.enter("verifier");
  // A process that the agent left lacks the verifier's tag.
  await send(gemini, POST);
  answers.push(await ask(await connectTls("judge.test", [trial.env[TAGS_VARIABLE]]), { ...POST, path: gemini }));
  const keys = seen.map(({ url, headers }) =>
    [KEY, JUDGE_KEY].find((key) => (url + headers.authorization).includes(key)),
  );
  expect(keys).toEqual([KEY, KEY, ...Array(5).fill(undefined), JUDGE_KEY]);
  for (const answer of answers) expect(await answer.text()).toMatch(/(Bearer |key=)\*{28}/);
});

test("a key for an HTTPS server never goes in plain HTTP, and one for a sidecar stays as it is", async () => {
  const { port, seen } = await serve();
  const urls = [`https://localhost:${port}`];
  const keys = [
    { value: KEY, urls, forAgent: true },
    { value: JUDGE_KEY, urls: ["http://proxy:4000"], forAgent: false },
  ];
  const { trial, send } = await openTrial(specOf({ openUrls: urls, models: { urls, keys } }));
  const [placeholder, sidecars] = [KEY, JUDGE_KEY].map((key) => replaceInText(trial.hideKeys(["proxy"]), key));
  await send(`http://localhost:${port}/v1/messages`, { ...POST, ...bearer(placeholder) });
  expect([seen[0].headers.authorization, sidecars]).toEqual([`Bearer ${placeholder}`, JUDGE_KEY]);
  expect(placeholder).not.toBe(KEY);
});

test("both directions stream, and a call is counted although its client has gone", async () => {
  const { trial, connectTls, send, server } = await modelTrial(() => {});
  const socket = await connectTls("model.test");
  const request = http.request({ ...POST, path: "/v1/chat/completions", createConnection: () => socket });
  request.on("error", () => {}).write('{"model":');
  const [upstream, response] = await once(server, "request");
  expect(String(await once(upstream, "data"))).toBe('{"model":');
  request.end('"secret words"}');
  await once(upstream, "end");
  response.writeHead(200).write(sse({ text: "secret words" }));
  const [answer] = await once(request, "response");
  expect(String(await once(answer, "data"))).toContain("secret words");

  socket.destroy();
  // By the time that a later client is answered, the gateway has seen this one go.
  await send("https://model.test/", { headers: { upgrade: "websocket" } });
  response.end(LAST);
  await trial.models.settled();
  expect(trial.models.calls()).toMatchObject([
    { api: "chat", phase: "agent", model: "m", status: 200, complete: true, cost_usd: 0.5, cost_estimated: false },
  ]);
  expect(JSON.stringify(trial.models.calls())).not.toContain("secret words");
});

test("an answer that breaks off keeps its counts so far, and so does one that the trial's end gives up", async () => {
  const open = [];
  const { trial, send } = await modelTrial((_, response) => {
    open.push(response);
    response.write(sse(ANTHROPIC_START));
  });
  const started = async () =>
    once(
      (await send("https://model.test/v1/messages", POST, "{}")).on("error", () => {}),
      "data",
    );
  await started();
  open[0].destroy();
  await trial.models.settled();
  await started();
  trial.close();
  await trial.models.settled();
  const partial = { complete: false, tokens: { input: 3210 } };
  expect(trial.models.calls()).toMatchObject([
    { ...partial, fault: "reset" },
    { ...partial, fault: null },
  ]);
});

test("compressed bodies are read, a WebSocket is turned down, and a watcher can answer a call itself", async () => {
  const received = [];
  const { trial, send, seen } = await modelTrial(async (request, response) => {
    received.push(Buffer.concat(await request.toArray()));
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(LAST));
  });
  const events = [];
  let isLocal = true;
  trial.models.watch((call) =>
    isLocal
      ? { answer: async () => ({ status: 200, type: "text/plain", body: (await call.body()).say }) }
      : { event: (data) => events.push(data) },
  );
  const compressed = { ...POST, headers: { "content-encoding": "gzip" } };
  expect(await (await send(CHAT, compressed, gzipSync('{"say":"here"}'))).text()).toBe("here");
  isLocal = false;
  expect(await (await send(CHAT, compressed, gzipSync("{}"))).text()).toBe(LAST);
  const upgrade = await send("https://model.test/v1/responses", {
    headers: { connection: "upgrade", upgrade: "websocket" },
  });
  await trial.models.settled();
  expect([upgrade.statusCode, seen.length, received, events.length]).toEqual([426, 1, [gzipSync("{}")], 1]);
  expect(trial.models.calls()).toMatchObject([{ tokens: { input: 10, output: 2 } }]);
});
