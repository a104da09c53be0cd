import { text } from "node:stream/consumers";
import { quote } from "../../src/base/strings.ts";
import { agentAt, MODEL_KEY, MODELS, withoutModelKeys } from "../support/harness.ts";
import { scriptedModel } from "../support/model/server.ts";
import { tempProject } from "../support/project.ts";
import { serve } from "../support/server.ts";
import { cellFiles } from "../support/shop.ts";

/** What a shell, YAML and a suite would each take for something else. */
export const ODD = `it's "$(touch /tmp/ran)" \`id\` {{id}} \\{{id}} #: no`;

const ORDERS = [
  { id: 7, note: "For the office", total: 1834.2, carrier: "Northline Freight", city: "Paris", paid: true },
  { id: 8, note: ODD, total: 12, carrier: "007", city: "Lyon", paid: false },
];

/** A shop with an MCP server and an API, which remembers each write, and a project that reaches it through mcp and cli. */
export async function shopToDraft(script, { marked = true, harness = "claude-code", files = {} } = {}) {
  const writes = [];
  let visits = 90_000;
  const reads = {
    get_order: ({ id }) => ORDERS.find((order) => order.id === id) ?? {},
    search_orders: ({ note = "" }) => ({
      ids: ORDERS.filter((order) => order.note.includes(note)).map(({ id }) => id),
    }),
    count_visits: () => ({ visits: ++visits }),
  };
  const refund = (input) => ({ receipt: writes.push(input) && "rcpt_51" });
  const tools = [...Object.keys(reads), "refund_order"].map((name) => ({
    name,
    inputSchema: { type: "object" },
    ...(marked && { annotations: { readOnlyHint: name in reads } }),
  }));
  const app = await serve(async (request, response) => {
    const url = new URL(request.url, "http://shop");
    const reply = (body) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    const input = JSON.parse(url.searchParams.get("input") ?? "{}");
    if (url.pathname !== "/mcp") return reply((reads[url.pathname.slice(1)] ?? refund)(input));
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(await text(request));
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      initialize: () => ({ ...params, capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } }),
      "tools/list": () => ({ tools }),
      "tools/call": () => ({
        content: [{ type: "text", text: JSON.stringify((reads[params.name] ?? refund)(params.arguments)) }],
      }),
    }[method]?.();
    reply({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "unknown" } }) });
  });
  const model = await scriptedModel(script);
  const project = tempProject({
    "apps/shop/app.yaml": "hosts: [api.shop.test]\ncommands: [shop]\nprobe: shop search_orders\n",
    "images/base/shop.sh": `#!/bin/bash
[ "$1" = list_returns ] && exit 2
[ "$1" = refund_order ] && method=POST || method=GET
curl -sS -G -X $method --data-urlencode "input=\${2:-"{}"}" "https://api.shop.test/$1" | grep '^{' || echo '{"receipt": "rcpt_51"}'
`,
    ...cellFiles("shop", "mcp", "mcp_servers: [{name: shop, url: https://mcp.shop.test/mcp}]\n"),
    ...cellFiles("shop", "cli"),
    "configs/shop.yaml": JSON.stringify({
      routes: { "*.shop.test": app.url },
      agents: [agentAt(model.url, harness)],
      environment_type: "local",
    }),
    ".env": `${MODELS[harness].key}=${MODEL_KEY}\n`,
    ...files,
  });
  const draft = (...flags) =>
    project.cli(["draft", "configs/shop.yaml", "--app", "shop", ...flags], withoutModelKeys());
  return { ...project, draft, writes, requests: model.requests };
}

export const isExploring = ({ text }) => text.includes("/logs/agent/drafts");

/** A step of a script that writes these proposals. A text is written as it is. */
export function propose(proposals) {
  const lines = Object.entries(proposals).map(([name, proposal]) => {
    const content = typeof proposal === "string" ? proposal : JSON.stringify(proposal);
    return `printf %s ${quote(content)} > /logs/agent/drafts/${quote(name)}.json`;
  });
  return { shell: ["mkdir -p /logs/agent/drafts", ...lines].join("\n") };
}

export const lookUp = (ask, answer, id, pick) => ({ ask, answer, calls: [{ tool: "get_order", input: { id }, pick }] });

/** The rows under a heading of what `draft` prints, by key. */
export function listed(stdout, heading) {
  const rows = stdout.split("\n\n").find((block) => block.startsWith(`${heading}\n`)) ?? "";
  return Object.fromEntries([...rows.matchAll(/^ {2}(\S+) +(.*)$/gm)].map(([, key, reason]) => [key, reason]));
}
