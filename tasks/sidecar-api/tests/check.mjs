import { readFileSync, writeFileSync } from "node:fs";

const lines = readFileSync("/var/log/api/requests.jsonl", "utf8").split("\n").filter(Boolean);
const refunds = lines
  .map((line) => JSON.parse(line))
  .filter(({ method, status }) => method === "POST" && status === 200)
  .map(({ path }) => path);
const right = refunds.sort().join() === "/orders/101/refund,/orders/103/refund";
writeFileSync("/logs/verifier/reward.txt", right ? "1" : "0");
