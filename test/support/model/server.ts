import { createServer } from "node:http";
import { text as readBody } from "node:stream/consumers";
import { listen } from "../server.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { gemini } from "./gemini.ts";
import { responses } from "./responses.ts";

const DELEGATION = "Do your part as a subagent.";

/**
 * A model on this machine that follows a script, until the test ends. The script is a generator that takes the request.
 * It yields `{ shell }`, `{ skill }`, `{ delegate }`, `{ mcp, tool, input }` or `{ mcp, read }` and gets the tool's output, or `{ status, error }` to fail.
 * What it returns is the model's last message. It is replayed for each request, so one server holds many conversations.
 * It may set the request's `input` tokens, its `cost`, which the Chat API then bills, and `pause`, a promise for which the answer's end waits.
 */
export async function scriptedModel(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = await readBody(request);
    const [path] = request.url.split("?");
    const api = gemini.path.test(path) ? gemini : [anthropic, responses, chat].find((each) => path.endsWith(each.path));
    if (api === undefined || request.method !== "POST") return response.writeHead(404).end();
    const body = JSON.parse(text);
    const json = { "content-type": "application/json" };
    const free = api.free?.(path, text);
    if (free) return response.writeHead(200, json).end(JSON.stringify(free));
    const { headers } = request;
    const key = headers["x-api-key"] || headers["x-goog-api-key"] || headers.authorization?.replace("Bearer ", "");
    const seen = {
      at: Date.now(),
      url: request.url,
      key,
      text,
      body,
      model: api.model?.(path) ?? body.model,
      tools: api.tools(body),
      results: api.results(body),
      delegated: isDelegated(body),
    };
    requests.push(seen);
    const { status, error, ...turn } = nextTurn(script, api, seen);
    if (status) {
      return response
        .writeHead(status, json)
        .end(JSON.stringify(api.failure?.(status, error) ?? { type: "error", error }));
    }
    seen.usage = {
      input: seen.input ?? 1000 + 100 * api.results(body).length,
      cached: 400,
      output: 20,
      reasoning: 5,
      cost: seen.cost,
    };
    const reply = { ...turn, serial: requests.length, model: seen.model, tools: seen.tools, usage: seen.usage };
    if (!(api.streams?.(path) ?? body.stream))
      return response.writeHead(200, json).end(JSON.stringify(api.whole?.(reply)));
    const events = api.events(reply).map((event) => {
      return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    });
    response.writeHead(200, { "content-type": "text/event-stream" }).write(events[0]);
    await seen.pause;
    response.end(events.slice(1).join(""));
  });
  // codex tries a WebSocket first.
  server.on("upgrade", (_, socket) => socket.end("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n"));
  return { url: `http://127.0.0.1:${await listen(server)}`, requests };
}

function isDelegated({ messages = [], input = [], contents = [] }) {
  const told = [...messages, ...input, ...contents].filter(
    ({ role, type }) => role === "user" || type === "agent_message",
  );
  return JSON.stringify(told).includes(DELEGATION);
}

function nextTurn(script, api, seen) {
  const results = new Map(api.results(seen.body));
  const run = script(seen);
  for (let step = 0, result; ; step++) {
    const { done, value } = run.next(result);
    const id = `${seen.delegated ? "sub" : "step"}_${step}`;
    const findId = `find_${id}`;
    if (done) return { id, text: value };
    if (value.status) return value;
    if (!results.has(id)) {
      const { finds, ...call } = api.call({ ...value, delegate: value.delegate && DELEGATION }, seen);
      if (finds && results.has(findId)) return { id, text: `I have no tool ${value.tool}.` };
      return { id: finds ? findId : id, call };
    }
    const output = results.get(id);
    result = Array.isArray(output) ? output.map((part) => part.text).join("\n") : output;
  }
}
