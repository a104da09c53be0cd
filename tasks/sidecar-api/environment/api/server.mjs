// A shop's API that logs each request, for the verifier to read.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";

const LOG = "/var/log/api/requests.jsonl";
const ORDERS = [
  { id: 101, item: "teapot", arrived: "damaged" },
  { id: 102, item: "lamp", arrived: "intact" },
  { id: 103, item: "mirror", arrived: "damaged" },
];

function answer(method, path) {
  if (method === "GET" && path === "/orders") return [200, ORDERS];
  const order = ORDERS.find(({ id }) => path === `/orders/${id}/refund`);
  return method === "POST" && order ? [200, { refunded: order.id }] : [404, { error: "not found" }];
}

mkdirSync("/var/log/api", { recursive: true });
writeFileSync(LOG, "");
createServer(({ method, url: path }, response) => {
  if (path === "/health") return response.end("ok");
  const [status, body] = answer(method, path);
  appendFileSync(LOG, `${JSON.stringify({ method, path, status })}\n`);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(8000);
